"""What each Python has, and which compiled releases go together, read from `tables.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path

from projects.data import Data


class Idiom(Data):
    """Code that only some Pythons accept. It is recognised when each of its patterns is found."""

    what: str
    python: str
    error: re.Pattern[str]
    code: re.Pattern[str] | None = None
    ambiguous: bool = False
    """A plain mistake gives the same error."""


class Tables(Data):
    added: dict[str, str]
    removed: dict[str, str]
    idioms: list[Idiom]
    numpy_api: dict[str, str]
    numpy_sizes: dict[str, str]
    torch_companions: dict[str, dict[str, str]]


@cache
def tables() -> Tables:
    return Tables.model_validate(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")))


@cache
def _standard_names() -> dict[str, str]:
    sides = ((">=", tables().added), ("<", tables().removed))
    return {
        name: f"{sign}{version}"
        for sign, side in sides
        for version, names in side.items()
        for name in names.split()
    }


def pythons_with(dotted: str) -> tuple[str, str] | None:
    """The part of a standard name that only some Pythons have, and the specifier for those."""
    while dotted and dotted not in _standard_names():
        dotted = dotted.rpartition(".")[0]
    return (dotted, _standard_names()[dotted]) if dotted else None
