"""The results in sentences and lists."""

import re
from collections.abc import Iterator

from projects.scan.claims.attribution import CLAUSE_END, Attribution
from projects.scan.claims.cues import cue, ends_with, says
from projects.scan.claims.document import Block
from projects.scan.claims.figures import (
    NUMBER,
    Figure,
    first_metric,
    is_measured,
    is_plausible,
    meaning,
    target_name,
)
from projects.scan.claims.ownership import Identity

MAX_SENTENCE = 800

_SENTENCE_END = re.compile(
    r"(?<!\bal)(?<!\bvs)(?<!\be\.g)(?<![Aa]cc)[.!?](?=\s+[A-Z])|。|(?<=[\d%])(?=\n[A-Z][^\n]*:)"
)
_LINKING = re.compile(
    r"(?i)(\s|[:=~≈]|\b(of|is|was|to|at|about|around|approximately|roughly|only|up)\b|为|是|约)+$"
)


def prose_figures(block: Block, identity: Identity) -> Iterator[Figure]:
    line = block.line
    for sentence in _SENTENCE_END.split(block.text):
        if len(sentence) <= MAX_SENTENCE:
            yield from _Sentence(sentence, line, block, identity).figures()
        line += sentence.count("\n")


class _Sentence:
    def __init__(self, text: str, line: int, block: Block, identity: Identity) -> None:
        self.lines, self.line, self.block, self.identity = text, line, block, identity
        self.text = text.replace("\n", " ")
        self.attribution = Attribution(self.text, block, identity)

    def figures(self) -> Iterator[Figure]:
        numbers = [each for each in NUMBER.finditer(self.text) if is_measured(each) or self._is_named(each)]
        starts = [0, *(number.end() for number in numbers)]
        ends = [*(number.start() for number in numbers[1:]), len(self.text)]
        metric, used = self._listed_metric(), 0
        in_turn = self._metrics_in_turn(numbers)
        for number, start, end in zip(numbers, starts, ends, strict=False):
            before, after = self.text[max(start, used) : number.start()], self.text[number.end() : end]
            if self._is_something_else(before, after):
                metric = metric or (first_metric([before]) if after.startswith(" to ") else None)
                continue
            named, length = self._metric(before, after)
            used = number.end() + length
            metric = (
                in_turn.get(number)
                or named
                or self._unknown_metric(before, after)
                or metric
                or self._earlier_metric(number)
            )
            if metric and is_plausible(number, metric):
                tail = CLAUSE_END.split(after)[0]
                yield Figure(
                    name=target_name(metric, self._paired_split(number), CLAUSE_END.split(before)[-1], tail),
                    number=number,
                    own=self.attribution.is_own(number, before, after),
                    line=self.line + self.lines.count("\n", 0, number.start()),
                    block=self.block,
                    labels=self._labels(before, tail),
                )

    def _is_named(self, number: re.Match[str]) -> bool:
        """A whole number is a result only as in `a mean reward of 4521`."""
        name = re.search(r"\ban? ((?:[\w-]+ ){1,3})of (about )?$", self.text[: number.start()][-80:])
        metric = meaning(name[1]).metric if name else None
        return bool(metric and metric.name != "loss")

    def _metrics_in_turn(self, numbers: list[re.Match[str]]) -> dict[re.Match[str], str]:
        """As in `precision and recall are 91.5 and 88.2`, or `P/R: 91.5/88.2`."""
        opening = self.text[: numbers[0].start()] if numbers else ""
        named = [part for part in re.split(r",|/|、| and ", opening) if meaning(part).metric]
        return dict(zip(numbers, named, strict=True)) if len(named) == len(numbers) > 1 else {}

    def _earlier_metric(self, number: re.Match[str]) -> str | None:
        """For `this code reaches 76.1%`, the metric that the paragraph or its heading has named."""
        before = self.text[: number.start()]
        if self.block.kind == "code" or not ends_with(before.rstrip(" ~"), "linking", "attaining"):
            return None
        if cue("change_before").search(before) or (
            re.search(r"\b(is|are|of|to|be) $", before) and not self.identity.owns(before)
        ):
            return None
        return first_metric([self.block.text.partition(self.lines)[0], *self.block.headings[:1]])

    def _unknown_metric(self, before: str, after: str) -> str | None:
        """As in `we reach a Chamfer distance of 0.42`, `we reach 4.1 MOS` or `Valid 58.3`."""
        if self.block.kind == "code":
            return None
        if (named := re.search(r"(\w+) an? ((?:[\w-]+ ){1,4})of ~?$", before[-120:])) and says(
            named[1], "attaining"
        ):
            return None if says(named[2], "setting", "change") else named[2]
        if ends_with(before.rstrip(), "attaining") and (
            acronym := re.match(r" ([A-Za-z]?[A-Z]{2,}\w*)", after)
        ):
            return acronym[1]
        label = " ".join(before.split()[-1:])
        is_split = meaning(label).split in ("validation", "test")
        return label if is_split and "%" not in self.text and not meaning(self.text).metric else None

    def _paired_split(self, number: re.Match[str]) -> str:
        """As in `61.2 / 58.8 (validation / test)`."""
        if pair := re.search(r"\((\w+) ?/ ?(\w+)\)", self.text):
            return pair[2] if self.text[: number.start()].rstrip().endswith("/") else pair[1]
        return ""

    def _listed_metric(self) -> str | None:
        """For an item such as `Cora: 81.5`, the metric that the list is of."""
        is_entry = self.block.kind != "code" and re.fullmatch(
            r"[^:]{1,50}: ?[~\d.±% ]+(\(.*\))?\.?", self.text.strip()
        )
        if not is_entry:
            return None
        about = " ".join(self.block.surroundings[:3])
        of_results = (
            says(about, "results", "attaining")
            and not says(about, "setup")
            and not says(self.text, "setting")
        )
        return first_metric(self.block.surroundings[:3]) or (
            self.text.partition(":")[0] if of_results else None
        )

    def _is_something_else(self, before: str, after: str) -> bool:
        """A version, a setting, a size or a gain."""
        clause = CLAUSE_END.split(before)[-1]
        name = _LINKING.sub("", before[-80:])
        following = CLAUSE_END.split(after)[0].split()[:3]
        if "than" in following[:1] or (
            following[:1] not in (["on"], ["in"], ["for"]) and says(" ".join(following), "change_after")
        ):
            return True
        if cue("unit").match(after.lstrip(" -")) or re.match(r"[A-Za-z_]| ?[=:] ?\d", after):
            return True
        if ends_with(before.rstrip(" ~"), "change_before") or ends_with(name, "change_before"):
            return True
        if ends_with(before.rstrip(" >=<"), "software") or re.search(
            r"(--[\w-]+[ =]|<=? ?|>= ?|at IoU |×\d*=?)$", before
        ):
            return True
        if (
            (assigned := re.search(r"(\w+) ?= ?$", before[-80:]))
            and "_" in assigned[1]
            and not meaning(assigned[1]).metric
        ):
            return True
        if says(before.rpartition(",")[2], "condition") or (
            cue("setting").match(after.strip()) and not meaning(clause).metric
        ):
            return True
        return ends_with(re.sub(r"[ _](rate|率)$|率$", "", name), "setting") or ends_with(name, "setting")

    def _metric(self, before: str, after: str) -> tuple[str | None, int]:
        """The words that name the number, and how much of the text after it they take."""
        following = " ".join(CLAUSE_END.split(after.lstrip(" ("))[0].split()[:5])
        following = re.split(r" (?:on|for|in|at|over) (?=\S)", following)[0]
        preceding = " ".join(CLAUSE_END.split(before.rstrip(" (:="))[-1].split()[-9:])
        is_labelled = before.rstrip().endswith((":", "=")) or self.block.kind == "code"
        names_next = re.match(r"[^,;(]*[:=]", after) or (is_labelled and meaning(preceding).metric)
        if meaning(following).metric and not names_next:
            return following, len(following) + 1
        if meaning(preceding).metric:
            return first_metric([preceding]) or preceding, 0
        if self.block.kind != "code" and (
            before.rstrip().endswith(":") or ends_with(before.rstrip(" ~"), "linking", "attaining")
        ):
            return first_metric([before]), 0
        return None, 0

    def _is_subject(self, label: str) -> bool:
        return not meaning(label).metric and (bool(meaning(label).tags) or self.identity.owns(label))

    def _labels(self, before: str, tail: str) -> tuple[str, ...]:
        if place := re.search(r"\bon (?:the )?([A-Z][\w-]*)", tail):
            return (place[1],)
        if entry := re.fullmatch(r"\s*([^:,]{1,50}): ?~?", before):
            return (entry[1],) if self._is_subject(entry[1]) else ()
        return tuple(re.findall(r"\b[Oo]n (?:the )?([A-Z][\w-]*)", self.text)[:1])
