import os
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from audit.errors import UserError
from jobs.execution import commands, supervisor
from jobs.execution.folder import CommandFolder
from projects import process

COUNT_RUNS = "open('runs', 'a').write('x')"
AWAIT_GO = "import os, time\nprint('ready')\nwhile not os.path.exists('go'): time.sleep(0.02)\n"
ESCAPE = """
import os, signal, time
def leave(*_):
    time.sleep(0.2)
    print('cleaned up')
    os._exit(0)
if os.fork() == 0:
    os.setsid()
    if os.fork():
        os._exit(0)
    signal.signal(signal.SIGTERM, leave)
    open('escaped', 'w').close()
    time.sleep(600)
while not os.path.exists('escaped'):
    time.sleep(0.02)
print('ready')
"""


def survivors(command):
    return [each for each in psutil.process_iter(["cwd"]) if each.info["cwd"] == str(command.work)]


def supervisor_of(command):
    return int(CommandFolder(command.folder).claim().supervisor.partition(":")[0])


def test_both_streams_reach_the_log_and_there_is_no_input(either):
    code = "import sys; print('out', repr(sys.stdin.read())); print('err', file=sys.stderr); sys.exit(3)"
    ending = either.start(code).ending()
    assert (ending.how, ending.exit_code, ending.signal) == ("exited", 3, None)
    assert either.log == "out ''\nerr\n"
    assert ending.started <= ending.ended


def test_a_missing_program_fails_to_start(either):
    ending = either.start(argv=["no-such-program"]).ending()
    assert ending.how == "failed_to_start"
    assert "no-such-program" in ending.detail


def test_a_missing_directory_is_named(either):
    ending = either.start(cwd=either.work / "absent").ending()
    assert (ending.how, "absent" in ending.detail) == ("failed_to_start", True)


def test_a_nul_in_a_variable_fails_to_start(either):
    assert either.start(env={"NAME": "a\0b"}).ending().how == "failed_to_start"


def test_an_empty_command_is_refused(command):
    with pytest.raises(UserError, match="empty"):
        command.start(argv=[])


def test_death_by_signal_is_told_from_an_exit_code(either):
    ending = either.start("import os; os.kill(os.getpid(), 9)").ending()
    assert (ending.how, ending.exit_code, ending.signal) == ("exited", None, 9)


def test_many_starts_run_it_once(command):
    with ThreadPoolExecutor() as pool:
        list(pool.map(command.start, [COUNT_RUNS] * 4))
    command.ending()
    command.start(COUNT_RUNS)
    assert (command.work / "runs").read_text() == "x"


def test_a_request_cut_short_by_a_crash_leaves_it_startable(command):
    command.folder.mkdir()
    argv = [sys.executable, "-I", "-m", supervisor.__name__]
    assert not process.run(argv, env={}, cwd=command.folder, stdin=b'{"folder": ".", "ar', timeout=60).ok
    assert commands.poll(command.folder) is None
    assert command.start(COUNT_RUNS).ending().exit_code == 0


def test_it_survives_its_starter_and_has_sigint_back(either):
    starter = """
import os, pathlib, signal, sys
from jobs.execution import commands, facts
signal.signal(signal.SIGINT, signal.SIG_IGN)
commands.start(pathlib.Path(sys.argv[1]), facts.Launch.model_validate_json(sys.argv[2]))
os.killpg(0, signal.SIGKILL)
"""
    launch = either.launch(AWAIT_GO + "import signal; print(signal.getsignal(signal.SIGINT))")
    argv = [sys.executable, "-c", starter, either.folder, launch.model_dump_json()]
    assert process.run(argv, env=os.environ, timeout=60).exit_code == -signal.SIGKILL
    assert commands.poll(either.folder) is None
    (either.work / "go").touch()
    assert either.ending().exit_code == 0
    assert "default_int_handler" in either.log


def test_cancel_politely_ends_a_grandchild_that_escaped(either):
    either.start(ESCAPE + "time.sleep(600)").wait_for("ready")
    assert survivors(either)
    commands.cancel(either.folder)
    assert either.ending().how == "cancelled"
    assert "cleaned up" in either.log
    assert not survivors(either)


def test_what_is_left_at_exit_is_ended(either):
    assert either.start(ESCAPE).ending().exit_code == 0
    assert "cleaned up" in either.log
    assert not survivors(either)


def test_a_command_that_ignores_the_request_is_killed(sandboxed):
    sandboxed.start("import signal; signal.signal(signal.SIGTERM, signal.SIG_IGN)\n" + AWAIT_GO)
    sandboxed.wait_for("ready")
    commands.cancel(sandboxed.folder)
    assert sandboxed.ending().how == "cancelled"
    assert not survivors(sandboxed)


def test_a_dead_supervisor_means_lost_and_no_orphans(either):
    either.start(ESCAPE + "time.sleep(600)").wait_for("ready")
    os.kill(supervisor_of(either), signal.SIGKILL)
    ending = either.ending()
    assert ending.how == "lost"
    assert not survivors(either)
    assert commands.poll(either.folder) == ending


@pytest.mark.parametrize("polled_first", [True, False])
def test_cancelled_before_the_start_it_never_runs(command, polled_first):
    commands.cancel(command.folder)
    if polled_first:
        command.ending()
    assert command.start(COUNT_RUNS).ending().how == "cancelled"
    assert not (command.work / "runs").exists()


def test_the_time_limit_counts_extensions(command):
    commands.extend(command.folder, 0.25)
    commands.extend(command.folder, 0.25)
    ending = command.start(AWAIT_GO, timeout=0.1).ending()
    assert (ending.how, ending.detail) == ("timed_out", "It reached its time limit of 0.6 s.")
    assert not survivors(command)


@pytest.mark.parametrize("seconds", [0, -1, float("nan"), float("inf")])
def test_a_senseless_extension_is_refused(tmp_path, seconds):
    with pytest.raises(UserError, match="above 0"):
        commands.extend(tmp_path, seconds)


def test_a_secret_reaches_the_command_but_no_file_or_command_line(either):
    secret = "made-up-" + os.urandom(8).hex()
    code = "import os; print('key', os.environ['KEY'])\n" + AWAIT_GO
    either.start(code, secrets=[secret], env={"KEY": secret}).wait_for("ready")
    assert either.log.startswith("key ***\n")
    for each in process.with_descendants([psutil.Process(supervisor_of(either))]):
        assert secret not in " ".join(each.cmdline())
    assert not [path for path in either.folder.rglob("*") if path.is_file() and secret in path.read_text()]


@pytest.mark.parametrize("code", ["while True: print('x' * 99)", "print('x' * 5000)"])
def test_a_log_past_its_limit_is_never_a_success(command, code):
    ending = command.start(code, log_limit=2000).ending()
    assert (ending.how, ending.exit_code) == ("exited", None)
    assert "reached the limit" in ending.detail
    assert ending.detail in command.log
    assert len(command.log) < 2200


def test_the_supervisor_imports_nothing_heavy():
    code = f"import sys, {supervisor.__name__}; print({{'pydantic', 'django'}} & set(sys.modules))"
    assert process.run([sys.executable, "-I", "-c", code], env={}, timeout=60).out.strip() == "set()"
