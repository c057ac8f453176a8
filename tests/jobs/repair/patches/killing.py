"""Real kills at chosen points."""

import os
import signal

POINTS = ("fsync", "replace", "unlink", "mkdir", "rmdir")


def killed_at(point, work):
    """Do `work` in a child that gets SIGKILL before its `point`-th change to the disk. Say if it did."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return bool(status)
    calls = iter(range(10**6))

    def counted(real):
        def call(*args, **options):
            if next(calls) == point:
                os.kill(os.getpid(), signal.SIGKILL)
            return real(*args, **options)

        return call

    try:
        for name in POINTS:
            setattr(os, name, counted(getattr(os, name)))
        work()
        os._exit(0)
    finally:
        os._exit(1)
