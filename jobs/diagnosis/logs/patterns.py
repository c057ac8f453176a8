"""The wordings in `patterns.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path


@cache
def _table() -> dict[str, dict[str, list[str]]]:
    return tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


@cache
def pattern(key: str) -> re.Pattern[str]:
    """Any of the expressions listed under `section.name`."""
    section, name = key.split(".")
    return re.compile("|".join(f"(?:{each})" for each in _table()[section][name]))


def says(text: str, key: str) -> bool:
    return pattern(key).search(text) is not None
