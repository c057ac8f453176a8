import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from audit.errors import UserError
from projects.sources.locate import parse_source
from projects.sources.snapshots import snapshot_tree, take_snapshot
from tests.repos import git, make_repo, write_files


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `tmp_path` by git's plain HTTP protocol. What is under /private wants a login."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=tmp_path)

        def do_GET(self):
            if self.path.startswith("/private") and "Authorization" not in self.headers:
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.end_headers()
            else:
                super().do_GET()

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{httpd.server_port}"
        httpd.shutdown()


def publish(repo, name):
    git(repo, "clone", "-q", "--mirror", ".", f"../{name}")
    git(repo.parent / name, "update-server-info")


def test_a_url_at_a_revision(repo, snap, server):
    first = git(repo, "rev-parse", "HEAD")
    git(repo, "tag", "-a", "v1", "-m", "Paper")
    git(repo, "update-ref", "refs/pull/1/head", first)
    make_repo(repo, {"train.py": "print(2)\n"})
    publish(repo, "net.git")
    assert snap(f"{server}/net.git")[0].branch == "main"
    with pytest.raises(UserError, match="no revision 'v9'"):
        snap(f"{server}/net.git", "v9")
    for revision in ("v1", first[:8], "pull/1/head"):
        state, dest = snap(f"{server}/net.git", revision)
        assert (state.commit, state.branch) == (first, None)
        assert (snapshot_tree(dest) / "train.py").read_text() == "print(1)\n"


def test_a_private_url_uses_the_users_credentials_and_never_prompts(repo, snap, server, tmp_path):
    publish(repo, "private.git")
    with pytest.raises(UserError, match="credential helper"):
        snap(f"{server}/private.git")
    helper = "!echo username=test; echo password=test; :"
    git(repo, "config", "--file", str(tmp_path / "gitconfig"), "credential.helper", helper)
    assert snap(f"{server}/private.git")[0].commit == git(repo, "rev-parse", "HEAD")


def test_a_wrong_url_or_revision_leaves_nothing_behind(repo, snap, server, tmp_path):
    with pytest.raises(UserError, match=r"not found.*Check the URL"):
        snap(f"{server}/nothing.git")
    with pytest.raises(UserError, match="no revision 'v9'"):
        snap(repo, "v9")
    assert list((tmp_path / "snapshots").iterdir()) == []


def test_a_revision_from_a_page_may_go_on_with_a_folder(repo, snap):
    git(repo, "branch", "fix/seed")
    state, dest = snap(repo.as_uri(), "fix/seed/pkg")
    assert state.branch == "fix/seed"
    assert [path.name for path in snapshot_tree(dest).iterdir()] == ["model.py"]


def test_a_bare_repository(repo, snap):
    publish(repo, "net.git")
    assert snap(repo.parent / "net.git")[0].fingerprint == snap(repo)[0].fingerprint


def test_a_repository_with_no_files_is_refused(snap, tmp_path):
    with pytest.raises(UserError, match="holds no files"):
        snap(make_repo(tmp_path / "empty", {}))


def test_an_unfinished_snapshot_is_made_again_and_a_finished_one_kept(repo, tmp_path):
    dest = write_files(tmp_path / "snapshot", {"tree/half.py": "", "git/HEAD": ""})
    state = take_snapshot(parse_source(str(repo)), dest)
    assert not (snapshot_tree(dest) / "half.py").exists()
    write_files(repo, {"train.py": "later"})
    assert take_snapshot(parse_source(str(repo)), dest) == state


def test_a_snapshot_is_never_written_into_its_source(repo):
    with pytest.raises(UserError, match="RUNFIX_HOME"):
        take_snapshot(parse_source(str(repo)), repo / "state")
