import hashlib
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import count

import pytest

from audit.errors import UserError
from jobs.repair.patches.diffs import make_diff
from jobs.repair.patches.transactions import apply_patch, recover, roll_back, transactions_in
from tests.jobs.repair.patches.killing import killed_at
from tests.repos import tree_bytes, write_files

BEFORE = {"a.txt": b"one\r\n", "gone.txt": b"\xe9\n"}
AFTER = {"a.txt": b"two\r\n", "new/b.txt": b"b\n"}
DIFF = b"".join(make_diff(path, BEFORE.get(path), AFTER.get(path)) for path in BEFORE | AFTER)


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """A killed process leaves its scratch folder behind."""
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))


def project(folder):
    return write_files(folder / "root", BEFORE), folder / "store"


def holds(root, files):
    return tree_bytes(root) == tree_bytes(write_files(root.with_name(f"wanted-{id(files)}"), files))


def test_a_rollback_restores_bytes_and_modes(tmp_path):
    root, store = project(tmp_path)
    (root / "gone.txt").chmod(0o750)
    applied = apply_patch(root, DIFF, store)
    assert holds(root, AFTER)
    assert applied.files[0].before == hashlib.sha256(BEFORE["a.txt"]).hexdigest()
    assert [roll_back(store, applied.id).status for _ in range(2)] == ["rolled_back"] * 2
    assert holds(root, BEFORE)
    assert (root / "gone.txt").stat().st_mode & 0o777 == 0o750


def test_a_rollback_touches_nothing_if_a_file_has_changed(tmp_path):
    root, store = project(tmp_path)
    applied = apply_patch(root, DIFF, store)
    edited = tree_bytes(write_files(root, {"new/b.txt": "mine\n"}))
    refused = roll_back(store, applied.id)
    assert (refused.status, refused.conflicts, tree_bytes(root)) == ("applied", ["new/b.txt"], edited)


def test_a_damaged_backup_is_not_restored(tmp_path):
    root, store = project(tmp_path)
    applied = apply_patch(root, DIFF, store)
    (store / applied.id / applied.files[1].before).write_text("damaged")
    with pytest.raises(UserError, match=r"backup of gone\.txt"):
        roll_back(store, applied.id)
    assert holds(root, AFTER)


@pytest.mark.parametrize("resumed", [False, True])
def test_a_kill_at_any_point_of_applying_loses_nothing(tmp_path, resumed):
    seen = set()
    for point in count():
        root, store = project(tmp_path / str(point))
        apply = partial(apply_patch, root, DIFF, store, transaction_id="one")
        if not killed_at(point, apply):
            break
        seen |= {each.status for each in transactions_in(store)}
        (apply if resumed else partial(recover, store))()
        statuses = [each.status for each in transactions_in(store)]
        assert statuses in ([["applied"]] if resumed else [[], ["applied"], ["recovered_from_interrupt"]])
        assert holds(root, AFTER if statuses == ["applied"] else BEFORE)
    assert seen == {"applying", "applied"}


def test_a_kill_at_any_point_of_a_rollback_loses_nothing(tmp_path):
    seen = set()
    for point in count():
        root, store = project(tmp_path / str(point))
        if not killed_at(point, partial(roll_back, store, apply_patch(root, DIFF, store).id)):
            break
        recover(store)
        seen.add(status := transactions_in(store)[0].status)
        assert holds(root, AFTER if status == "applied" else BEFORE)
    assert seen == {"applied", "recovered_from_interrupt", "rolled_back"}


def test_an_edit_after_a_crash_is_kept_for_review(tmp_path):
    for point in count():
        root, store = project(tmp_path / str(point))
        assert killed_at(point, partial(apply_patch, root, DIFF, store))
        if not (root / "gone.txt").exists():
            break
    (root / "a.txt").write_bytes(b"mine\n")
    [reviewed] = recover(store)
    assert (reviewed.status, reviewed.conflicts) == ("interrupted_needs_review", ["a.txt"])
    assert holds(root, BEFORE | {"a.txt": b"mine\n"})


def test_of_several_processes_one_applies(tmp_path):
    root, store = project(tmp_path)
    with ProcessPoolExecutor(3) as pool:
        errors = [
            each.exception() for each in [pool.submit(apply_patch, root, DIFF, store) for _ in range(3)]
        ]
    assert sorted(error.code if error else "" for error in errors) == ["", "patch_refused", "patch_refused"]
    assert holds(root, AFTER)
