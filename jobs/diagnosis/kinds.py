"""The kinds of cause."""

import tomllib
from functools import cache
from pathlib import Path

from projects.data import Data


class Kind(Data):
    base: float
    action: str
    title: str


@cache
def kinds() -> dict[str, Kind]:
    table = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    return {name: Kind.model_validate(entry) for name, entry in table.items()}
