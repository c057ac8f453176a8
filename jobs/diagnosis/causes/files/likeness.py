"""Whether a file found elsewhere is the one that was asked for, or only looks like it."""

import posixpath
import tomllib
from functools import cache
from pathlib import Path

from projects.scan.knowledge import words_of


@cache
def known_words() -> dict[str, set[str]]:
    lists = tomllib.loads(Path(__file__).with_name("words.toml").read_text(encoding="utf-8"))
    return {name: set(words.split()) for name, words in lists.items()}


def stands_in(found: str, asked: str) -> bool:
    """It is called a sample or the like, and the code did not ask for one."""
    return bool(known_words()["stand_ins"] & set(words_of(found)) - set(words_of(asked)))


def telling_words(path: str, other: str) -> set[str]:
    """What the folders of `path` say about its content, and `other` does not."""
    return set(words_of(posixpath.dirname(path))) - set(words_of(other)) - known_words()["plain_folders"]
