"""Files whose digests the chain carries."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings


@dataclass(frozen=True)
class EvidenceFile:
    path: str
    """Relative to `RUNFIX_HOME`, so that a home can be moved."""
    sha256: str
    size: int


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def current_digest(relative: str) -> str | None:
    """The digest that an evidence file has now, or None if it is gone or unreadable."""
    path = settings.RUNFIX_HOME / relative
    try:
        return file_digest(path) if path.is_file() else None
    except OSError:
        return None
