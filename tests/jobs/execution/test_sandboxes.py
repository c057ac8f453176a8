import os
import socket
import sys
from pathlib import Path

import pytest

from audit.errors import UserError
from jobs.execution import bubblewrap
from jobs.execution.facts import Confinement
from jobs.execution.sandboxes import choose_sandbox, wrap
from projects import process


def shell(script, **rules):
    argv = wrap("bubblewrap", ["sh", "-c", script], Path("/"), Confinement(**rules))
    return process.run(argv, env={"PATH": os.defpath}, timeout=60)


def test_the_best_working_sandbox_is_the_default():
    assert [choose_sandbox(name) for name in (None, "none", " None")] == ["bubblewrap", "none", "none"]


@pytest.mark.parametrize("name", ["docker", "podman", "wsl", "bublewrap"])
def test_an_unknown_sandbox_is_refused(name):
    with pytest.raises(UserError, match="Choose bubblewrap or none"):
        choose_sandbox(name)


@pytest.mark.parametrize(("script", "reason"), [(None, "not found"), ("echo denied >&2; exit 1", "denied")])
def test_a_missing_or_broken_sandbox_is_refused_only_by_name(tmp_path, monkeypatch, request, script, reason):
    if script:
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "bwrap").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    bubblewrap.problem.cache_clear()
    request.addfinalizer(bubblewrap.problem.cache_clear)
    assert choose_sandbox(None) == "none"
    with pytest.raises(UserError, match=reason):
        choose_sandbox("bubblewrap")


def test_a_marker_outside_cannot_be_read(sandboxed, tmp_path):
    marker = tmp_path / "marker"
    marker.write_text("private")
    assert sandboxed.start(f"print(open('{marker}').read())").ending().exit_code == 1
    assert "FileNotFoundError" in sandboxed.log


def test_only_writable_folders_change(tmp_path):
    work, data = tmp_path / "work", tmp_path / "work" / "data"
    data.mkdir(parents=True)
    done = shell(f"touch {tmp_path}/outside {data}/changed {work}/made", writable=[work], readable=[data])
    assert "Read-only" in done.err
    assert {path.name for path in tmp_path.rglob("*")} == {"work", "data", "made"}


@pytest.mark.parametrize("network", [False, True])
def test_a_loopback_server_is_reached_only_with_a_grant(sandboxed, network):
    rules = Confinement(readable=[Path(sys.prefix)], writable=[sandboxed.work], network=network)
    with socket.create_server(("127.0.0.1", 0)) as server:
        code = f"import socket; socket.create_connection({server.getsockname()}).close()"
        ending = sandboxed.start(code, confinement=rules).ending()
    assert (ending.exit_code == 0, "ConnectionRefusedError" in sandboxed.log) == (network, not network)


def test_name_servers_are_known_only_with_a_grant():
    assert [shell("test -e /etc/resolv.conf", network=each).ok for each in (False, True)] == [False, True]


def test_no_capability_is_kept():
    assert shell("grep CapEff /proc/self/status").out.split() == ["CapEff:", "0" * 16]


def test_a_hidden_folder_shows_only_what_is_granted_inside(tmp_path):
    state = tmp_path / "state"
    (state / "run").mkdir(parents=True)
    (state / "database").touch()
    done = shell(f"ls {state}", readable=[tmp_path], hidden=[state], writable=[state / "run"])
    assert done.out.split() == ["run"]


def test_a_path_is_reached_through_a_chain_of_links(tmp_path):
    (tmp_path / "disk" / "data").mkdir(parents=True)
    (tmp_path / "disk" / "data" / "rows").write_text("1,2")
    (tmp_path / "disk" / "other").touch()
    (tmp_path / "first").symlink_to("second")
    (tmp_path / "second").symlink_to(tmp_path / "disk")
    data = tmp_path / "first" / "data"
    done = shell(f"ls {data}/..; cat {data}/rows", readable=[data, tmp_path / "absent"])
    assert done.out.split() == ["data", "1,2"]


def test_a_venv_whose_python_points_at_another_folder_does_not_open_it(tmp_path):
    venv, other = tmp_path / "venv", tmp_path / "other"
    for prefix in (venv, other):
        (prefix / "bin").mkdir(parents=True)
    (other / "bin" / "marker").touch()
    (venv / "pyvenv.cfg").touch()
    (venv / "bin" / "python").symlink_to(other / "bin" / "marker")
    assert shell(f"ls {tmp_path}", writable=[venv]).out.split() == ["venv"]


def test_the_loader_settings_of_a_command_do_not_reach_bwrap_itself(sandboxed):
    sandboxed.start(argv=["true"], env={"PATH": os.defpath, "LD_PRELOAD": "/absent.so"}).ending()
    assert sandboxed.log.count("absent.so") == 1


def test_multiprocessing_works(sandboxed):
    sandboxed.start("import multiprocessing as m\nwith m.Pool(2) as p: print(p.map(abs, [-1, -2]))").ending()
    assert sandboxed.log == "[1, 2]\n"
