"""A printed number with the words around it, and the ways to write the number."""

import re
from dataclasses import dataclass
from typing import Protocol

_DIGITS = r"(?:\d{1,3}(?:,\d{3})+(?![\d,])(?:\.\d+)?|\d+(?:\.\d+|\.(?=[,)\]]))?|\.\d+)(?:e[-+]?\d{1,3})?"
NUMBER = re.compile(
    rf"""(?:(?P<hits>\d{{1,12}})\ ?/\ ?(?P<total>\d{{1,12}})(?![\d.]\d|/)
      (?:\ ?(?:\(|=\ ?)[\d. ]{{1,20}}%?\)?)?
    | (?P<value>[-+]?(?:{_DIGITS}|(?:nan|inf)\b))(?P<percent>\ ?%)?
      (?P<spread>\ ?\(?\ ?(?:±|\+/?-|\\pm)\ ?{_DIGITS}(?P<spread_percent>\ ?%)?\)?)?)""",
    re.IGNORECASE | re.VERBOSE,
)
HAS_VALUE = re.compile(r"\d|nan|inf", re.IGNORECASE)
_WRAPPED = re.compile(
    r"""(?:\b(?:tf\.)?tensor|\barray|\b(?:np|numpy)\.\w{1,10})\(\[{0,2}\ *
        ([-+]?(?:[\d.]{1,30}(?:e[-+]?\d+)?|nan|inf))\]{0,2}(?:,\ ?[a-z_]+=(?:\(\)|[^(),]{1,60})){0,4}\)""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Number:
    value: float
    percent: bool = False
    whole: bool = False
    """Written like a count, with no decimals and no percent sign."""
    has_spread: bool = False


@dataclass(frozen=True, slots=True)
class Mention:
    label: str
    number: Number
    about: str = ""
    """What else the line or row says of it: `Test set results`, `fold 3`, a data set."""


class Reader(Protocol):
    def __call__(self, line: str, /) -> list[Mention] | None:
        """The line's numbers, or None if the line is not in this reader's form."""


def number_from(found: re.Match[str]) -> Number:
    """The value of a match of NUMBER."""
    if found["total"]:
        hits, total = int(found["hits"]), int(found["total"])
        return Number(hits / total if total else float("nan"))
    percent = bool(found["percent"] or found["spread_percent"])
    whole = found["value"].lstrip("+-").replace(",", "").isdigit() and not percent
    return Number(float(found["value"].replace(",", "")), percent, whole, bool(found["spread"]))


def unwrap(line: str) -> str:
    """`tensor(0.81, device='cuda:0')` and `np.float64(0.81)` as plain numbers."""
    return _WRAPPED.sub(lambda found: re.sub(r"\.$", ".0", found[1]), line) if "(" in line else line
