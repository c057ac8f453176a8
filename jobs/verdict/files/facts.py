"""What the readers of result files exchange."""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from jobs.verdict.readers.mentions import Number

WORDS = {
    kind: frozenset(words)
    for kind, words in tomllib.loads(Path(__file__).with_name("words.toml").read_text("utf-8")).items()
}

UNREADABLE = (ValueError, OverflowError, RecursionError, OSError)
"""What a broken file makes a reader raise."""


class UnreadableError(ValueError):
    """Part of a file can't be read with certainty, so its last or rival values are unknown."""


@dataclass(frozen=True, slots=True)
class Entry:
    """A number in a file, with the names that lead to it."""

    keys: tuple[str, ...]
    """Outermost first."""
    number: Number
    line: int
    """The record's number, in a binary file."""
    notes: tuple[str, ...] = ()
    """What the fields beside it say that it is about."""
    progress: tuple[float, ...] = ()
    """The epoch, the step, or both."""
    part: str | None = None
