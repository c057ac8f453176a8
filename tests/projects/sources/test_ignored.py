from projects.sources import ignored
from projects.sources.clones import make_clone
from projects.sources.snapshots import snapshot_tree
from tests.repos import tree_bytes, write_files

BIG = b"x" * (ignored.SMALL_FILE + 1)


def test_data_is_linked_and_a_run_writes_only_to_its_clone(repo, snap, tmp_path):
    write_files(repo, {"data/raw/train.bin": BIG, "data/split.txt": "1", "out/weights.pt": BIG})
    write_files(repo, {".env": "KEY=1", "env3/pyvenv.cfg": "", "data/__pycache__/a.pyc": ""})
    before = tree_bytes(repo)
    state, dest = snap(repo)
    assert state.uncommitted == []
    assert [(link.path, link.target) for link in state.links] == [(n, str(repo / n)) for n in ("data", "out")]
    clone = tmp_path / "clone"
    make_clone(dest, state, clone)
    assert (clone / "data/raw/train.bin").readlink() == repo / "data/raw/train.bin"
    assert not any((clone / name).exists() for name in (".env", "env3", "data/__pycache__"))
    write_files(clone, dict.fromkeys(["data/raw/new.npy", "data/split.txt", "out/weights.pt"], "by the run"))
    assert tree_bytes(repo) == before


def test_changed_data_changes_the_fingerprint(repo, snap):
    first, _ = snap(write_files(repo, {"data/train.bin": BIG}))
    second, _ = snap(write_files(repo, {"data/train.bin": BIG + b"x"}))
    assert first.fingerprint != second.fingerprint


def test_a_data_set_attached_by_symlink(repo, snap, tmp_path):
    disk = write_files(tmp_path / "disk", {"train.bin": BIG})
    (disk / "again").symlink_to(disk)
    (repo / "data").symlink_to("../disk")
    state, dest = snap(repo)
    assert (state.uncommitted, [link.target for link in state.links]) == ([], [str(disk)])
    assert (snapshot_tree(dest) / "data/train.bin").read_bytes() == BIG


def test_symlinks_bring_in_no_settings_and_lead_not_back_to_the_users_folder(
    repo, snap, tmp_path, monkeypatch
):
    home = write_files(tmp_path / "user", {".tool/settings": "private"})
    monkeypatch.setenv("HOME", str(home))
    write_files(repo, {"out/run1/log.txt": "old"})
    (repo / "out/settings").symlink_to(home / ".tool")
    (repo / "out/latest").symlink_to(repo / "out/run1")
    state, dest = snap(repo)
    assert [link.path for link in state.links] == ["out"]
    assert (snapshot_tree(dest) / "out/latest").resolve() == snapshot_tree(dest) / "out/run1"


def test_a_crowded_folder_is_linked_whole(repo, snap, monkeypatch):
    monkeypatch.setattr(ignored, "MOST_SINGLE_FILES", 10)
    _, dest = snap(write_files(repo, {f"data/images/{n}.png": "" for n in range(101)}))
    assert (snapshot_tree(dest) / "data/images").is_symlink()
    assert not (snapshot_tree(dest) / "data").is_symlink()
