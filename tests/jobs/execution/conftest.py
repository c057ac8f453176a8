import os
import sys
import time
from pathlib import Path

import pytest

from jobs.execution import commands
from jobs.execution.facts import Confinement, Launch


def eventually(check):
    deadline = time.monotonic() + 60
    while not (value := check()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return value


class Command:
    """A Python program under a real supervisor."""

    def __init__(self, root, sandbox):
        self.folder, self.work, self.sandbox = root / "command", root / "work", sandbox
        self.work.mkdir()

    def launch(self, code="", **changes):
        fields = {
            "argv": [sys.executable, "-Su", "-c", code],
            "cwd": self.work,
            "env": {"PATH": os.defpath},
            "timeout": 60,
            "sandbox": self.sandbox,
            "confinement": Confinement(readable=[Path(sys.prefix)], writable=[self.work]),
        }
        return Launch(**fields | changes)

    def start(self, code="", secrets=(), **changes):
        commands.start(self.folder, self.launch(code, **changes), secrets)
        return self

    def ending(self):
        return eventually(lambda: commands.poll(self.folder))

    def wait_for(self, text):
        eventually(lambda: text in self.log)

    @property
    def log(self):
        return commands.log_path(self.folder).read_text()


def supervised(root, sandbox):
    command = Command(root, sandbox)
    yield command
    commands.cancel(command.folder)
    command.ending()


@pytest.fixture
def command(tmp_path):
    yield from supervised(tmp_path, "none")


@pytest.fixture
def sandboxed(tmp_path):
    yield from supervised(tmp_path, "bubblewrap")


@pytest.fixture(params=["none", "bubblewrap"])
def either(tmp_path, request):
    yield from supervised(tmp_path, request.param)
