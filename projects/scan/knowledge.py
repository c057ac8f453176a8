"""The TOML files beside this module, each read once."""

import re
import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import Any


@cache
def table(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


@cache
def names(key: str) -> frozenset[str]:
    """A list of `words.toml`, by its dotted key."""
    section, name = key.split(".")
    return frozenset(table("words")[section][name].split())


def words_of(text: str) -> list[str]:
    """`trainDataDir` and `--train-data_dir` both give train, data, dir."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+", text)]


@lru_cache(maxsize=20_000)
def mentions(text: str, key: str) -> bool:
    """Whether `text` has a word of that list. Chinese has no spaces, so its words match anywhere."""
    wanted = names(key)
    if not wanted.isdisjoint(words_of(text)):
        return True
    return not text.isascii() and any(word in text for word in wanted if not word.isascii())
