import os
import sys

import psutil

from projects import process
from tests.jobs.execution.conftest import eventually

FAMILY = """
import os, signal, time
if os.fork() == 0:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    print(os.getpid(), flush=True)
    time.sleep(600)
"""


def python(code):
    return [sys.executable, "-S", "-c", code]


def test_run_passes_input_and_only_the_given_environment(monkeypatch):
    monkeypatch.setenv("OURS", "1")
    code = "import os, sys; print(input(), os.getenv('GIVEN'), os.getenv('OURS')); sys.exit('bad')"
    done = process.run(python(code), env={"GIVEN": "yes"}, timeout=60, stdin=b"hello")
    assert (done.exit_code, done.out, done.err) == (1, "hello yes None\n", "bad\n")


def test_run_says_why_a_program_did_not_start():
    done = process.run(["no-such-program"], env={}, timeout=60)
    assert (done.exit_code, done.err) == (None, "no-such-program could not start: No such file or directory")


def test_a_time_out_ends_grandchildren_too(tmp_path):
    done = process.run(["sh", "-c", "sleep 600 & echo $! > pid; wait"], env={}, timeout=1, cwd=tmp_path)
    assert (done.exit_code, done.err) == (None, "sh gave no answer in 1 s")
    assert not process.identity(int((tmp_path / "pid").read_text()))


def test_run_attached_shares_our_output(capfd):
    assert process.run_attached(python("print('seen'); raise SystemExit(4)"), env={}) == 4
    assert capfd.readouterr().out == "seen\n"


def test_stop_ends_a_stubborn_group_whose_leader_is_gone(tmp_path):
    output = tmp_path / "output"
    child = process.spawn(python(FAMILY), env={}, output=output)
    orphan = process.identity(int(eventually(output.read_text)))
    eventually(lambda: child.poll() == 0)
    assert process.is_alive(orphan)
    child.stop(grace=0.1)
    assert not process.is_alive(orphan)


def test_a_zombie_is_not_alive():
    child = process.spawn(python("import time; time.sleep(600)"), env={})
    name = process.identity(child.pid)
    assert process.is_alive(name)
    psutil.Process(child.pid).kill()
    eventually(lambda: psutil.Process(child.pid).status() == psutil.STATUS_ZOMBIE)
    assert not process.is_alive(name)
    child.stop()


def test_an_identity_is_more_than_a_pid():
    assert process.is_alive(process.identity())
    assert not any(map(process.is_alive, [f"{os.getpid()}:earlier", "", "nonsense"]))
