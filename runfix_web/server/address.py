"""Where a home's server listens, and the rule that a home has only one."""

import socket
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from audit.errors import UserError

LOOPBACK = "127.0.0.1"
_PORT_FILE = "server.port"


def url_of(port: int) -> str:
    return f"http://{LOOPBACK}:{port}"


def last_url(home: Path) -> str:
    return url_of(int((home / _PORT_FILE).read_text()))


@contextmanager
def claim(home: Path, port: int) -> Iterator[int]:
    """Be the home's one server, and yield its port. Port 0 stands for any free one."""
    lock = FileLock(home / "server.lock")
    try:
        lock.acquire(timeout=1)
    except Timeout:
        raise UserError(
            "already_running",
            f"RunFix is already serving {home} at {last_url(home)}. "
            "`runfix link` signs you in to it; --state starts another on a different folder.",
        ) from None
    try:
        port = _free(port)
        (home / _PORT_FILE).write_text(str(port))
        yield port
    finally:
        lock.release()


def _free(port: int) -> int:
    try:
        with socket.create_server((LOOPBACK, port)) as trial:
            return int(trial.getsockname()[1])
    except OSError as error:
        cause = "is not open to this user" if isinstance(error, PermissionError) else "is in use"
        raise UserError("port_unavailable", f"Port {port} {cause}. Choose another with --port.") from None
