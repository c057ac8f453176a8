"""The one door to subprocesses: an explicit argv, an explicit environment, and never a shell."""

import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

Argv = Sequence[str | Path]


@dataclass(frozen=True)
class Finished:
    """`exit_code` is None when the program could not start or ran out of time; `stderr` then says which."""

    exit_code: int | None
    stdout: bytes = b""
    stderr: bytes = b""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0

    @property
    def out(self) -> str:
        return self.stdout.decode(errors="replace")

    @property
    def err(self) -> str:
        return self.stderr.decode(errors="replace")


def run(
    argv: Argv, *, env: Mapping[str, str], timeout: float, cwd: Path | None = None, stdin: bytes = b""
) -> Finished:
    """Run a short command to its end. Long ones belong to `jobs.execution`."""
    try:
        done = subprocess.run(argv, env=env, cwd=cwd, input=stdin, timeout=timeout, capture_output=True)
    except subprocess.TimeoutExpired:
        return Finished(None, stderr=f"{argv[0]} gave no answer in {timeout:g} s".encode())
    except OSError as error:
        return Finished(None, stderr=f"{argv[0]} could not start: {error.strerror}".encode())
    return Finished(done.returncode, done.stdout, done.stderr)
