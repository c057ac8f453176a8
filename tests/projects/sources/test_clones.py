import json
import shutil

import pytest

from audit.errors import UserError
from projects.sources.clones import changes_since, list_files, make_clone
from projects.sources.paths import inside
from projects.sources.snapshots import snapshot_tree
from tests.repos import git, tree_bytes, write_files


@pytest.fixture
def clone(repo, snap, tmp_path):
    state, dest = snap(repo)
    make_clone(dest, state, tmp_path / "clone")
    return tmp_path / "clone"


def test_git_works_in_a_clone_with_nothing_else_left(repo, clone, tmp_path):
    commit = git(repo, "rev-parse", "HEAD")
    shutil.rmtree(repo)
    shutil.rmtree(tmp_path / "snapshots")
    assert git(clone, "log", "--format=%H") == commit
    assert git(clone, "status", "--short", "--branch") == "## main"
    assert git(clone, "fsck") == ""


def test_a_new_clone_has_nothing_of_the_last(repo, snap, tmp_path):
    state, dest = snap(repo)
    clone, before = tmp_path / "clone", tree_bytes(snapshot_tree(dest))
    make_clone(dest, state, clone)
    fresh = tree_bytes(clone)
    write_files(clone, {"train.py": "edited", "locked/result.txt": "0.99"})
    (clone / "locked").chmod(0o500)
    make_clone(dest, state, clone)
    assert tree_bytes(clone) == fresh
    assert tree_bytes(snapshot_tree(dest)) == before


def test_only_what_was_written_is_a_change(repo, clone):
    before = json.loads(json.dumps(list_files(clone)))
    write_files(clone, {"train.py": "print(1)\n", "out/a.txt": "1", "__pycache__/a.pyc": "", ".git/x": ""})
    (clone / "pkg/model.py").unlink()
    (clone / ".gitignore").chmod(0o755)
    (clone / "results.txt").symlink_to(repo / "train.py")
    (clone / "elsewhere").symlink_to(repo)
    assert [(change.path, change.change, change.size) for change in changes_since(clone, before)] == [
        ("out/a.txt", "created", 1),
        ("pkg/model.py", "deleted", 0),
        ("train.py", "modified", 9),
    ]


@pytest.mark.parametrize(("given", "meant"), [("", ""), ("./a/../b", "b"), ("a\\b", "a/b")])
def test_paths_inside(tmp_path, given, meant):
    assert inside(tmp_path, given) == tmp_path / meant


@pytest.mark.parametrize("given", ["..", "..\\x", "/x", "C:\\x", "up/x", "loop/../up/x", "a\0"])
def test_paths_outside(tmp_path, given):
    (tmp_path / "up").symlink_to("..")
    (tmp_path / "loop").symlink_to("loop")
    with pytest.raises(UserError, match="leads outside"):
        inside(tmp_path, given)
