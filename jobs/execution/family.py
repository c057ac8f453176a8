"""Finding every process of a command, including those that left its group and lost their parent."""

import psutil

from projects import process

MARK_VARIABLE = "SUPERVISED_COMMAND"


def members(mark: str, ancestor: str) -> list[psutil.Process]:
    """The processes that inherited `mark`, the one with the identity `ancestor`, and their descendants."""
    return process.with_descendants(
        each for each in psutil.process_iter() if _carries(each, mark) or _is(each, ancestor)
    )


def _carries(candidate: psutil.Process, mark: str) -> bool:
    try:
        return bool(mark) and candidate.environ().get(MARK_VARIABLE) == mark
    except (psutil.Error, OSError):
        return False


def _is(candidate: psutil.Process, identity: str) -> bool:
    return identity.startswith(f"{candidate.pid}:") and process.is_alive(identity)
