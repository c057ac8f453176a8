"""CI runs the whole of bootstrap.py on a fresh clone. These are its refusals and its short cut."""

import ast
import importlib.util
import sys
from pathlib import Path

import pytest

SCRIPT = Path(__file__).parents[1] / "bootstrap.py"


@pytest.fixture
def bootstrap(tmp_path):
    """The script, in a folder of its own."""
    copy = tmp_path / SCRIPT.name
    copy.write_bytes(SCRIPT.read_bytes())
    spec = importlib.util.spec_from_file_location("bootstrap", copy)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_an_old_python_can_read_it_and_is_told_what_to_do(bootstrap, monkeypatch):
    ast.parse(SCRIPT.read_text(), feature_version=(3, 6))
    monkeypatch.setattr(bootstrap, "OLDEST_PYTHON", (3, sys.version_info.minor + 1))
    with pytest.raises(SystemExit, match="Run it with a newer one"):
        bootstrap.main(["web"])


def test_a_missing_venv_module_names_the_package(bootstrap, monkeypatch):
    monkeypatch.setitem(sys.modules, "ensurepip", None)
    with pytest.raises(SystemExit, match=r"apt install python3\.\d+-venv"):
        bootstrap.create_venv()


def test_it_installs_again_only_when_more_or_something_else_is_needed(bootstrap, tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(bootstrap, "succeeds", lambda *argv, **_: calls.append(argv) or True)
    bootstrap.PROGRAMS.mkdir(parents=True)
    bootstrap.PYTHON.touch()
    for version, target in [(1, "."), (1, "."), (1, ".[dev]"), (1, "."), (2, ".")]:
        (tmp_path / "pyproject.toml").write_text(f"version = {version}")
        bootstrap.install(target)
    assert [argv[-1] for argv in calls if "install" in argv] == [".", ".[dev]", "."]
