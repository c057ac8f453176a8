import sys

from jobs.repair.patches.diffs import make_diff
from tests.repos import tree_bytes, write_files


def test_check_apply_and_roll_back(runfix, tmp_path):
    folder = write_files(tmp_path / "folder", {"a.py": "x = 1\n"})
    write_files(tmp_path, {"fix.patch": make_diff("a.py", b"x = 1\n", b"x = 2\n")})
    before, apply = tree_bytes(folder), ("patch-apply", "folder", "fix.patch")
    assert "all seven gates" in runfix.run("patch-check", "folder", "fix.patch").out
    waiting = runfix.json(*apply)
    assert (waiting.code, waiting.data["transaction"], tree_bytes(folder)) == (3, None, before)
    applied = runfix.json(*apply, "--allow-write")
    assert (applied.code, applied.data["status"]) == (0, "applied")
    again = runfix.json(*apply, "--allow-write")
    assert (again.code, again.data["ok"], again.data["status"]) == (1, False, "refused")

    rollback = ("patch-recover", "folder", "--rollback", applied.data["transaction"], "--allow-write")
    (folder / "a.py").write_text("x = 3\n")
    refused = runfix.json(*rollback)
    assert (refused.code, refused.data["conflicts"]) == (1, ["a.py"])
    (folder / "a.py").write_text("x = 2\n")
    assert (runfix.json(*rollback).data["status"], tree_bytes(folder)) == ("rolled_back", before)
    assert runfix.json("audit", "--verify").data["ok"]


def test_a_delivery_waits_for_its_own_approval(runfix, paper, tmp_path):
    run = runfix.json("reproduce", paper, "--python", sys.executable, "--allow-execution", "--allow-write")
    file = tmp_path / f"runfix-{run.data['run']}.patch"
    waiting = runfix.json("deliver", run.data["run"])
    assert (waiting.code, file.exists()) == (3, False)
    assert runfix.run("approvals", "approve", waiting.data["approval"]["id"]).code == 0
    assert b"runfix-lock.txt" in file.read_bytes()
