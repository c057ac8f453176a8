"""A claimed result, as a person types it."""

import math
import re
import unicodedata
from typing import Literal

from audit.errors import UserError
from projects.data import Data
from projects.scan.vocabulary import Metric, Name, Vocabulary, own_name, read_name

MAX_LENGTH = 200

_NUMBER = r"(?:\d+(?:[.,]\d+)?|\.\d+)(?:e[-+]?\d+)?"
_TARGET = re.compile(
    rf"(?P<name>[^=<>!]+?) ?(?P<relation>>=|<=|==?) ?(?P<value>[-+]?{_NUMBER}) ?(?P<percent>%)?"
    rf"(?: ?± ?(?P<tolerance>{_NUMBER}) ?(?P<tolerance_percent>%)?)?",
    re.IGNORECASE,
)
_PLACE = re.compile(r"(?<!@)(?<!@ )\[(?=[^\[\]]*[^\W\d_])([^\[\]]+)\]")
_SIGNS = {"≥": ">=", "≤": "<=", "−": "-", "+/-": "±", "+-": "±"}
_THOUSANDS_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2},\d{3}")


class Target(Data):
    text: str
    name: str
    relation: Literal["=", ">=", "<="]
    value: float
    percent: bool = False
    tolerance: float | None = None
    tolerance_percent: bool = False

    @property
    def metric_name(self) -> str:
        return _PLACE.sub(" ", self.name).strip()

    @property
    def place(self) -> str:
        """The words in brackets, which name a block, a row or a data set."""
        return " ".join(_PLACE.findall(self.name))

    @property
    def meaning(self) -> Name:
        """What the name asks for. A metric that the vocabulary lacks stands for itself."""
        known = read_name(self.metric_name)
        if known.metric:
            return known
        name = own_name(self.metric_name)
        return Name(metrics=(Metric(name),), splits=known.splits) if name else known


def parse_target(text: str) -> Target:
    if len(text) > MAX_LENGTH:
        raise _malformed(text[:40] + "…", f"it is longer than {MAX_LENGTH} characters")
    plain = " ".join(unicodedata.normalize("NFKC", text).split())
    for sign, spelling in _SIGNS.items():
        plain = plain.replace(sign, spelling)
    parts = _TARGET.fullmatch(plain)
    if not parts:
        raise _malformed(text, "it is not a name, then =, >= or <=, then one number")
    if not any(character.isalpha() for character in own_name(_PLACE.sub(" ", parts["name"]))):
        raise _malformed(text, "it names no metric")
    if parts["tolerance"] and parts["relation"] in (">=", "<="):
        raise _malformed(text, "a bound takes no tolerance")
    return Target.model_validate(
        {
            "text": text.strip(),
            "name": parts["name"],
            "relation": parts["relation"].replace("==", "="),
            "value": _number(parts["value"], text),
            "percent": bool(parts["percent"]),
            "tolerance": _number(parts["tolerance"], text) if parts["tolerance"] else None,
            "tolerance_percent": bool(parts["tolerance_percent"]),
        }
    )


def vocabulary_for(targets: list[Target]) -> Vocabulary:
    """The vocabulary, with the names that only these targets use."""
    names = [target.metric_name for target in targets]
    return Vocabulary(own_name(name) for name in names if not read_name(name).metric)


def _number(digits: str, text: str) -> float:
    if _THOUSANDS_OR_DECIMAL.fullmatch(digits):
        raise _malformed(text, f"the comma in {digits} could mark decimals or thousands")
    value = float(digits.replace(",", "."))
    if not math.isfinite(value):
        raise _malformed(text, f"{digits} is too large")
    return value


def _malformed(text: str, cause: str) -> UserError:
    return UserError(
        "malformed_target",
        f"The target {text!r} can't be read: {cause}. "
        "Write it like test_accuracy=81.5%, f1=0.78±0.01 or loss<=0.3.",
    )
