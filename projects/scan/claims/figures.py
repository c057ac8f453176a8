"""A number that the README gives as a result, and the name that a target would give it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from projects.scan.claims.cues import says
from projects.scan.claims.document import Block
from projects.scan.vocabulary import AVERAGES, Name, read_name

_THOUSANDS = r"[1-9][0-9]{0,2}(?:,[0-9]{3}){1,3}(?:\.[0-9]+)?"
_DECIMAL = r"(?:[0-9]{1,9}(?:\.[0-9]{1,18}|,[0-9]{1,2}(?![0-9,.]))?|\.[0-9]{1,18})(?:[eE]-[0-9]{1,2})?"
_DIGITS = rf"(?:{_THOUSANDS}|{_DECIMAL})"
NUMBER = re.compile(
    rf"(?<![A-Za-z0-9_.@+-])(?<![0-9],)(?P<value>-?{_DIGITS})(?![.,]?[0-9])(?P<percent> ?%| percent)?"
    rf"(?: ?(?P<open>\()? ?(?:±|std:?) ?(?P<spread>{_DIGITS})(?P<both> ?%)?(?(open) ?\)))?(?: ?dB)?"
)
_SHOUTED_METRIC = re.compile(r"\bIS\b")


@dataclass
class Figure:
    name: str
    number: re.Match[str]
    own: bool
    line: int
    block: Block
    labels: tuple[str, ...] = ()
    """What it is for: its row and column, or the data set in its sentence."""
    in_percent: bool = False
    """A header says so."""

    @property
    def subject(self) -> str:
        return ", ".join(dict.fromkeys(self.labels))

    @property
    def value(self) -> float:
        return value_of(self.number)

    @property
    def spread(self) -> float | None:
        return _as_float(self.number["spread"]) if self.number["spread"] else None

    @property
    def percent(self) -> bool:
        return bool(self.number["percent"] or self.number["both"]) or (self.in_percent and self.value > 1)


def value_of(number: re.Match[str]) -> float:
    return _as_float(number["value"])


def _as_float(digits: str) -> float:
    return float(digits.replace(",", "" if re.fullmatch(f"-?{_THOUSANDS}", digits) else "."))


def is_measured(number: re.Match[str]) -> bool:
    """Counts, years and sizes are bare whole numbers."""
    return not re.fullmatch(r"-?([0-9]+|[0-9]+(,[0-9]{3})+)", number[0])


def meaning(text: str) -> Name:
    return read_name(_SHOUTED_METRIC.sub("inception score", text))


def first_metric(texts: Iterable[str]) -> str | None:
    """The words around the metric in the first of the texts that names one."""
    for text in texts:
        clauses = re.split(r"[,;:。]|\.\s| and | with | over | after ", text)
        if clause := next((each for each in reversed(clauses) if meaning(each).metric), None):
            return clause
    return None


def target_name(metric_text: str, *nearby: str) -> str:
    """Such as `test_macro_f1`. The split may come from the texts nearby, the nearest first."""
    said = meaning(metric_text)
    splits = [said.split, *(each.split for each in map(meaning, nearby) if each.split != "train")]
    split = [str(each) for each in splits if each][:1]
    if not said.metric:
        is_name = any(map(str.isalpha, said.tags[:4])) and not says(metric_text, "data_set")
        return "_".join([*split, *(tag[:20] for tag in said.tags[:4])] if is_name else [*split, "score"])
    base = "map" if said.metric.name == "ap" and "map" in metric_text.lower() else said.metric.name
    cutoff = next((variant for variant in said.variants if variant[0] == "@"), "")
    base = f"top{cutoff[1:]}_{base}" if cutoff and base in ("accuracy", "error") else base + cutoff
    qualifiers = sorted((said.variants - {cutoff}) | AVERAGES.intersection(said.tags))
    return "_".join([*split, *qualifiers, base])


def is_plausible(number: re.Match[str], metric_text: str) -> bool:
    metric = meaning(metric_text).metric
    if metric and metric.kind == "score":
        return 0 < abs(value_of(number)) <= 100
    return not metric or metric.kind == "amount" or abs(value_of(number)) <= 100
