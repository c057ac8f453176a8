"""How errors speak of versions, read from `wordings.toml`."""

import re
import tomllib
from functools import cache
from pathlib import Path

from projects.data import Data

_PARTS = {
    "NAME": r"""[`'"]?\b(?P<name>[A-Za-z][\w.-]{1,40})[`'"]?""",
    "RANGE": r"(?P<range>(?:[<>=!~]=? ?v?\d[\w.]{0,20},? ?){1,6})",
    "NUMBER": r"\d{1,8}(?:\.\d{1,8}){0,3}",
}


class Wordings(Data):
    demands: list[re.Pattern[str]]
    found: list[re.Pattern[str]]
    absence: re.Pattern[str]
    removal: re.Pattern[str]
    open_classes: list[str]
    version_faults: list[str]
    names: dict[str, str]


@cache
def wordings() -> Wordings:
    text = Path(__file__).with_suffix(".toml").read_text(encoding="utf-8")
    for name, pattern in _PARTS.items():
        text = text.replace(f"%{name}%", pattern)
    return Wordings.model_validate(tomllib.loads(text))
