"""Where a repository comes from, and the state in which RunFix found it."""

from datetime import date
from typing import Literal

from projects.data import Data


class Source(Data):
    kind: Literal["url", "folder", "archive"]
    location: str
    """A git URL, or an absolute path."""
    revision: str | None = None


class History(Data):
    """Dates that tell when the code was written."""

    last_commit: date | None = None
    last_code_commit: date | None = None
    median_code_commit: date | None = None
    newest_file: date | None = None
    """For a source with no git history: the newest modification date of a code file."""


class Origin(Data):
    """An earlier commit that wrote numbers which the README still has."""

    commit: str
    day: date
    path: str
    lines: dict[int, str]
    """By their number in today's README."""
    earlier_paths: dict[str, str | None] = {}
    """Where a file of today's code lay then, if elsewhere. None for one that came later."""


class Link(Data):
    """Git-ignored data in the user's folder, linked into clones and not copied."""

    path: str
    target: str
    """The file or folder that a sandbox must be able to read."""
    digest: str = ""


class TreeState(Data):
    commit: str | None
    """None when the source is not a git repository."""
    branch: str | None = None
    uncommitted: list[str] = []
    """Paths that differ from the commit. They are carried over, and kept as a diff."""
    history: History = History()
    origins: list[Origin] = []
    links: list[Link] = []
    missing: list[str] = []
    """Files of the commit whose content the repository lacks, as a partial clone may."""
    fingerprint: str
    """Equal for two snapshots with the same content."""


class FileChange(Data):
    path: str
    change: Literal["created", "modified", "deleted"]
    size: int = 0
