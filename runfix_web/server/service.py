"""One child of the server, in a process group of its own."""

import os
import sys
import time
from pathlib import Path

from projects import process

_RESTART_PAUSE = 3.0
_STOP_GRACE = 1.0


class Service:
    def __init__(self, home: Path, role: str, *arguments: str) -> None:
        self.role = role
        self.log = home / "logs" / f"{role}.log"
        self._home = home
        # -P keeps the working directory off the import path, where a stranger's jobs.py would shadow ours.
        module = "runfix_web.server.children"
        self._argv = [sys.executable, "-P", "-m", module, role, process.identity(), *arguments]
        self._child: process.Child | None = None
        self._started = 0.0

    @property
    def alive(self) -> bool:
        return self._child is not None and self._child.poll() is None

    @property
    def may_restart(self) -> bool:
        """A child that dies at once is not started again in a tight loop."""
        return time.monotonic() - self._started > _RESTART_PAUSE

    def start(self) -> None:
        self.stop()
        self.log.parent.mkdir(exist_ok=True)
        env = {**os.environ, "RUNFIX_HOME": str(self._home), "PYTHONUNBUFFERED": "1"}
        self._started = time.monotonic()
        self._child = process.spawn(self._argv, env=env, cwd=self.log.parent, output=self.log)

    def stop(self) -> None:
        if self._child:
            self._child.stop(_STOP_GRACE)
            self._child = None
