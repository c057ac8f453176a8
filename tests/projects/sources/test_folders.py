import contextlib
import hashlib
import shutil
from datetime import date

import pytest

from audit.errors import UserError
from projects.sources.snapshots import snapshot_tree, uncommitted_diff
from tests.repos import git, make_repo, tree_bytes, write_files


def test_a_clean_repository(repo, snap):
    make_repo(repo, {"train.py": "print(2)\n"}, date="2018-06-01")
    make_repo(repo, {"RUN.SH": "python train.py\n"}, date="2019-01-01")
    make_repo(repo, {"README.md": "Cite us."}, date="2024-01-01")
    state, dest = snap(repo)
    assert (state.commit, state.branch, state.uncommitted) == (git(repo, "rev-parse", "HEAD"), "main", [])
    assert state.history.last_commit == date(2024, 1, 1)
    assert state.history.last_code_commit == date(2019, 1, 1)
    assert state.history.median_code_commit == date(2018, 6, 1)
    assert uncommitted_diff(dest).read_bytes() == b""
    assert snap(repo)[0].fingerprint == state.fingerprint


def test_uncommitted_work_is_carried_over_and_kept_as_a_diff(repo, snap):
    clean, _ = snap(repo)
    write_files(repo, {"train.py": "print(2)", "new é.py": "x = 1\n", "w.bin": b"\0\1", "a.pyc": b"\0"})
    (repo / "pkg/model.py").unlink()
    before = tree_bytes(repo)
    state, dest = snap(repo)
    assert tree_bytes(repo) == before
    assert state.uncommitted == ["new é.py", "pkg/model.py", "train.py", "w.bin"]
    assert state.fingerprint != clean.fingerprint
    git(repo, "clone", "-q", ".", "../again")
    git(repo.parent / "again", "apply", str(uncommitted_diff(dest)))
    shutil.rmtree(repo.parent / "again/.git")
    assert tree_bytes(repo.parent / "again") == tree_bytes(snapshot_tree(dest))


def test_line_ends_modes_and_lfs_content_are_not_dirt(repo, snap):
    digest = hashlib.sha256(b"weights").hexdigest()
    make_repo(repo, {"w.pt": f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 7\n"})
    write_files(repo, {"train.py": b"print(1)\r\n", "w.pt": b"weights"})
    (repo / "pkg/model.py").chmod(0o755)
    state, dest = snap(repo)
    assert state.uncommitted == []
    assert (snapshot_tree(dest) / "train.py").read_bytes() == b"print(1)\n"
    assert (snapshot_tree(dest) / "w.pt").read_bytes() == b"weights"


@pytest.mark.parametrize("revision", [None, "main", "1" * 40])
def test_nothing_that_the_repository_configures_runs(repo, snap, tmp_path, revision):
    marker, trap = tmp_path / "ran", tmp_path / "trap"
    trap.write_text(f"#!/bin/sh\ntouch {marker}\n")
    trap.chmod(0o755)
    make_repo(repo, {".gitattributes": "* filter=trap diff=trap\n"})
    git(repo, "config", "log.showSignature", "true")
    git(repo, "config", "remote.origin.url", str(repo))
    git(repo, "config", "remote.origin.promisor", "true")
    programs = "filter.trap.clean filter.trap.smudge diff.trap.textconv diff.external gpg.program core.pager"
    for setting in [*programs.split(), "remote.origin.uploadpack", "core.fsmonitor"]:
        git(repo, "config", setting, str(trap))
    for hook in ("post-index-change", "post-checkout", "reference-transaction"):
        shutil.copy(trap, repo / ".git/hooks" / hook)
    write_files(repo, {"train.py": "print(2)\n"})
    before = tree_bytes(repo)
    with contextlib.suppress(UserError):
        snap(repo, revision)
    assert not marker.exists()
    assert tree_bytes(repo) == before
    git(repo, "status")
    assert marker.exists(), "the trap must be one that plain git springs"


def test_a_sub_folder_is_its_own_root(repo, snap):
    write_files(repo, {"train.py": "edited", "pkg/new.py": "", "pkg/data/x.csv": "1"})
    state, dest = snap(repo / "pkg")
    assert (state.commit, state.uncommitted) == (git(repo, "rev-parse", "HEAD"), ["new.py"])
    assert sorted(path.name for path in snapshot_tree(dest).iterdir()) == ["data", "model.py", "new.py"]


def test_a_folder_that_is_in_no_commit_has_none(repo, snap, tmp_path):
    files = {"a.py": "", ".env": "KEY=1", "tools/pyvenv.cfg": ""}
    unborn = write_files(tmp_path / "unborn", files)
    git(unborn, "init", "-q")
    for folder in (write_files(tmp_path / "plain", files), write_files(repo / "out/x", files), unborn):
        state, dest = snap(folder)
        assert (state.commit, state.uncommitted) == (None, [])
        assert state.history.newest_file
        assert [path.name for path in snapshot_tree(dest).iterdir()] == ["a.py"]


@pytest.mark.parametrize("option", ["--depth=1", "--filter=blob:none", "--filter=tree:0", "--sparse", "-n"])
def test_incomplete_clones(repo, snap, option):
    make_repo(repo, {"train.py": "print(2)\n"})
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(repo, "clone", "-q", option, repo.as_uri(), "../part")
    state, dest = snap(repo.parent / "part")
    assert (state.commit, state.uncommitted, state.missing) == (git(repo, "rev-parse", "HEAD"), [], [])
    assert (snapshot_tree(dest) / "pkg/model.py").read_text() == "size = 1\n"


def test_a_missing_blob_is_reported_and_is_not_dirt(repo, snap):
    blob = git(repo, "rev-parse", "HEAD:pkg/model.py")
    (repo / ".git/objects" / blob[:2] / blob[2:]).unlink()
    (repo / "pkg/model.py").unlink()
    for source in (repo, repo.as_uri()):
        state, dest = snap(source)
        assert (state.missing, state.uncommitted) == (["pkg/model.py"], [])
        assert (snapshot_tree(dest) / "train.py").is_file()


def test_a_linked_work_tree(repo, snap):
    git(repo, "worktree", "add", "-q", "-b", "side", "../side")
    state, _ = snap(repo.parent / "side")
    assert (state.branch, state.uncommitted) == ("side", [])


def test_checked_out_submodules_come_along(repo, snap, tmp_path):
    library = make_repo(tmp_path / "library", {"ops.py": "a = 1\n"})
    git(repo, "-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "third/lib")
    make_repo(repo, {})
    state, dest = snap(repo)
    assert state.uncommitted == []
    assert [path.name for path in (snapshot_tree(dest) / "third/lib").iterdir()] == ["ops.py"]
    write_files(repo, {"third/lib/ops.py": "a = 2\n"})
    assert snap(repo)[0].uncommitted == ["third/lib/ops.py"]
    make_repo(repo / "third/lib", {})
    assert snap(repo)[0].uncommitted == ["third/lib"]
    assert list((snapshot_tree(snap(repo, "main")[1]) / "third/lib").iterdir()) == []


def test_a_file_and_a_folder_that_changed_places(repo, snap, tmp_path):
    (repo / "train.py").unlink()
    write_files(repo, {"train.py/main.py": ""})
    shutil.rmtree(repo / "pkg")
    write_files(repo, {"pkg": "text"})
    assert snap(repo)[0].uncommitted == ["pkg", "pkg/model.py", "train.py", "train.py/main.py"]


def test_a_repository_with_sha256_objects(snap, tmp_path):
    git(tmp_path, "init", "-q", "--object-format=sha256", "new")
    repo = make_repo(tmp_path / "new", {"train.py": "print(1)\n"})
    state, _ = snap(repo)
    assert (state.commit, state.uncommitted) == (git(repo, "rev-parse", "HEAD"), [])
