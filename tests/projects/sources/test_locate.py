import pytest
from hypothesis import given
from hypothesis import strategies as st

from audit.errors import UserError
from projects.sources.locate import parse_source, source_name

GITHUB = "https://github.com/lab/net"


@pytest.mark.parametrize(
    ("text", "location", "revision"),
    [
        (f" {GITHUB}.git\n", f"{GITHUB}.git", None),
        (f"git clone {GITHUB}/", GITHUB, None),
        ("www.github.com/lab/net?tab=readme#usage", GITHUB, None),
        (f"{GITHUB}/tree/fix/seed", GITHUB, "fix/seed"),
        (f"{GITHUB}/issues/4", GITHUB, None),
        ("https://git.example.org/a/b/net/-/tree/v1", "https://git.example.org/a/b/net", "v1"),
        ("https://me:secret@github.com/lab/net", GITHUB, None),
        ("ssh://git:secret@example.org:2222/net.git", "ssh://git@example.org:2222/net.git", None),
        ("git@example.org:lab/net.git", "git@example.org:lab/net.git", None),
    ],
)
def test_urls_as_people_paste_them(text, location, revision):
    source = parse_source(text)
    assert (source.kind, source.location, source.revision) == ("url", location, revision)
    assert source_name(source) == "net"


@pytest.mark.parametrize("text", ["~/repo", '"~/repo/"', "'~/repo/.git'"])
def test_folders_as_people_paste_them(text, repo, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(repo.parent))
    source = parse_source(text)
    assert (source.kind, source.location, source_name(source)) == ("folder", str(repo), "repo")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "--upload-pack=x",
        "ext::sh -c x",
        "ssh://-oProxyCommand=x/y",
        "ftp://me:secret@example.org/net",
        "https://me:secret/x@example.org/net",
        "me:secret@example.org:net",
        "no/such/folder",
        "a" * 300,
        "a\0b",
    ],
)
def test_what_is_no_source_is_refused_without_its_password(text):
    with pytest.raises(UserError, match="Give a git URL") as refusal:
        parse_source(text)
    assert "secret" not in refusal.value.message


@pytest.mark.parametrize("revision", ["--all", "a b", "HEAD:file", "a\0"])
def test_what_is_no_revision_is_refused(revision):
    with pytest.raises(UserError, match="not a revision"):
        parse_source(GITHUB, revision)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="is empty"):
        parse_source(str(tmp_path))


@given(st.sampled_from(["", "https://", "file://", "~", "git@"]), st.text())
def test_any_text_gives_a_source_or_a_message(start, text):
    try:
        assert source_name(parse_source(start + text))
    except UserError as refusal:
        assert refusal.message
