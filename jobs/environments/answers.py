"""The index's answers, kept on disk for a few hours, since a repair plans nearly the same thing again."""

import json
import time
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path

from jobs.environments.indexes import Indexes, without_credentials
from jobs.environments.resolver import Answer
from jobs.environments.store import digest, write_whole

_FRESH_SECONDS = 6 * 3600


class AnswerCache:
    """Other index settings, or a new file in a local index, start a folder of their own."""

    def __init__(self, root: Path, indexes: Indexes) -> None:
        local = [each for path in indexes.local_paths() for each in (path, path / "simple", path / "files")]
        changed = [path.stat().st_mtime_ns for path in local if path.exists()]
        self._folder = root.absolute() / digest([indexes.variables(), changed])

    def get(self, question: list[str], ask: Callable[[], Answer]) -> Answer:
        path = self._folder / f"{digest(question)}.json"
        if kept := _read_fresh(path):
            return kept
        answer = ask()
        answer = replace(answer, output=without_credentials(answer.output))
        if answer.ok or answer.blamed:
            write_whole(path, json.dumps(asdict(answer)))
        return answer

    def file(self, text: str, suffix: str) -> Path:
        """A file named by its text, so that a question which names it reads the same each time."""
        path = self._folder / f"{digest(text)}{suffix}"
        if not path.exists():
            write_whole(path, text)
        return path


def _read_fresh(path: Path) -> Answer | None:
    try:
        fresh = time.time() - path.stat().st_mtime < _FRESH_SECONDS
        return Answer(**json.loads(path.read_bytes())) if fresh else None
    except (OSError, ValueError, TypeError):
        return None
