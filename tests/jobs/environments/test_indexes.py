import pytest

from audit.errors import UserError
from jobs.environments.indexes import read_indexes


def test_pips_settings_are_translated_for_uv(no_settings, monkeypatch, tmp_path):
    (tmp_path / "wheels").mkdir()
    (tmp_path / "pip.conf").write_text(
        "[global]\nindex-url = https://main.invalid/simple\nproxy = http://proxy.invalid:3128\n"
        "extra-index-url =\n  https://a.invalid\n  https://b.invalid\n"
        f"[install]\nfind_links = {tmp_path / 'wheels'} {tmp_path / 'gone'}\n",
        "utf-8-sig",
    )
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    monkeypatch.delenv("HTTPS_PROXY", raising=False)
    indexes = read_indexes()
    assert (
        indexes.variables().items()
        >= {
            "UV_DEFAULT_INDEX": "https://main.invalid/simple",
            "UV_INDEX": "https://a.invalid https://b.invalid",
            "UV_INDEX_STRATEGY": "unsafe-best-match",
            "UV_FIND_LINKS": (tmp_path / "wheels").as_uri(),
            "HTTPS_PROXY": "http://proxy.invalid:3128",
        }.items()
    )
    assert tmp_path / "wheels" in indexes.local_paths()


def test_uvs_index_and_its_login_are_translated_for_pip(no_settings, monkeypatch, tmp_path):
    (tmp_path / "uv.toml").write_text(
        '[[index]]\nname = "our-lab"\nurl = "https://lab.invalid"\ndefault = true'
    )
    monkeypatch.setenv("UV_CONFIG_FILE", str(tmp_path / "uv.toml"))
    monkeypatch.setenv("UV_INDEX_OUR_LAB_USERNAME", "me")
    monkeypatch.setenv("UV_INDEX_OUR_LAB_PASSWORD", "p@ss")
    assert read_indexes().variables()["PIP_INDEX_URL"] == "https://me:p%40ss@lab.invalid"


def test_broken_settings_are_named_but_not_quoted(no_settings, monkeypatch, tmp_path):
    (tmp_path / "pip.conf").write_text("index-url = https://me:hunter2@lab.invalid")
    monkeypatch.setenv("PIP_CONFIG_FILE", str(tmp_path / "pip.conf"))
    with pytest.raises(UserError, match=r"pip\.conf") as refusal:
        read_indexes()
    assert "hunter2" not in refusal.value.message
