"""When the code was written."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from statistics import median_high

from projects.sources.commits import Commit
from projects.sources.facts import History
from projects.sources.files import walk
from projects.sources.names import CODE_SUFFIXES

MOST_COMMITS = 2000


def commit_history(commit: Commit) -> History:
    folder = f"{commit.prefix}/" if commit.prefix else ""
    code = _commit_dates(commit, MOST_COMMITS, [f":(icase){folder}*{suffix}" for suffix in CODE_SUFFIXES])
    return History(
        last_commit=max(_commit_dates(commit, 1, [f":(literal){folder}"] if folder else []), default=None),
        last_code_commit=max(code, default=None),
        median_code_commit=median_high(code) if code else None,
    )


def file_history(tree: Path) -> History:
    stamps = (
        entry.stat(follow_symlinks=False).st_mtime
        for name, entry in walk(tree)
        if name.lower().endswith(CODE_SUFFIXES)
    )
    return History(newest_file=max(_dates(stamps), default=None))


def _commit_dates(commit: Commit, most: int, paths: list[str]) -> list[date]:
    """Authors' dates, which a rebase keeps. Where history is incomplete, as many as git could read."""
    done = commit.git.attempt("log", f"--max-count={most}", "--format=%at", commit.id, "--", *paths)
    return _dates(int(stamp) for stamp in done.out.split() if stamp.isdecimal())


def _dates(stamps: Iterable[float]) -> list[date]:
    dates = []
    for stamp in stamps:
        with suppress(OverflowError, OSError, ValueError):
            dates.append(datetime.fromtimestamp(stamp, UTC).date())
    # Packers that erase dates write 1970 or 1980.
    return [day for day in dates if day.year > 1980]
