"""The results in sentences, lists and sample output."""

import re
from collections.abc import Iterator
from dataclasses import replace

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
from projects.scan.claims.ownership import Identity, is_borrowed, is_quoted

MAX_SENTENCE = 800

_SENTENCE_END = re.compile(
    r"(?<!\bal)(?<!\bvs)(?<!\be\.g)(?<![Aa]cc)[.!?](?=\s+[A-Z])|。|(?<=[\d%])(?=\n[A-Z][^\n]*:)"
)
_CLAUSE_END = re.compile(r"[,;()\n|]|\b(?:and|while|with|but|which|after|using|when|vs|compared)\b|和|、")
_LINKING = re.compile(
    r"(?i)(\s|[:=~≈]|\b(of|is|was|to|at|about|around|approximately|roughly|only|up)\b|为|是|约)+$"
)
_COMMAND = re.compile(r"\s*(\$ |(\w+=\S+ )*(python|bash|sh|pip|torchrun)[\d.]* |--|\./)")
# A closed aside with a number of its own, and a boast.
_NO_PARTY = re.compile(
    r"(?i)\([^()]*\d\.\d[^()]*\)|(\ba|new|achiev\w+|reach\w+|obtain\w+) (state.of.the.art|sota)"
)
_COUNTER = re.compile(r"\s*\[?\d+(/\d+)?[]\s]")
_OUTPUT_LANGUAGES = (
    "",
    "text",
    "txt",
    "plain",
    "plaintext",
    "console",
    "log",
    "output",
    "bash",
    "sh",
    "shell",
    "json",
)


def prose_figures(block: Block, identity: Identity) -> Iterator[Figure]:
    line = block.line
    for sentence in _SENTENCE_END.split(block.text):
        if len(sentence) <= MAX_SENTENCE:
            yield from _Sentence(sentence, line, block, identity).figures()
        line += sentence.count("\n")


def output_figures(block: Block, identity: Identity) -> Iterator[Figure]:
    """What a sample of output ends with, and what the comments beside commands promise."""
    results: list[Figure] = []
    progress: list[Figure] = []
    is_output = block.language.strip() in _OUTPUT_LANGUAGES
    for line, text in enumerate(block.text.split("\n"), block.line):
        if not is_output or _COMMAND.match(text):
            text = text.partition("#")[2]
        text = re.sub(r"['\"]|tensor\(", "", text.replace("+/-", "±").replace("+-", "±"))
        found = list(prose_figures(replace(block, text=text, line=line), identity))
        if (
            (says(text, "progress") or _COUNTER.match(text))
            and not meaning(text).marks & {"final", "summary"}
            and not text.lstrip().lower().startswith("best")
        ):
            progress = found or progress
        else:
            results += found
    kept = [figure for figure in results or progress if not figure.name.startswith("train")]
    scores = [figure for figure in kept if not figure.name.endswith("loss")]
    return iter(scores or (kept if results else []))


class _Sentence:
    def __init__(self, text: str, line: int, block: Block, identity: Identity) -> None:
        self.lines, self.line, self.block, self.identity = text, line, block, identity
        self.text = text.replace("\n", " ")

    def figures(self) -> Iterator[Figure]:
        numbers = [each for each in NUMBER.finditer(self.text) if is_measured(each)]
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
            metric = in_turn.get(number) or named or metric or self._earlier_metric(number)
            if metric and is_plausible(number, metric):
                tail = _CLAUSE_END.split(after)[0]
                yield Figure(
                    name=target_name(metric, _CLAUSE_END.split(before)[-1], tail),
                    number=number,
                    own=self._is_own(number, before, after),
                    line=self.line + self.lines.count("\n", 0, number.start()),
                    block=self.block,
                    labels=self._labels(before, tail),
                )

    def _metrics_in_turn(self, numbers: list[re.Match[str]]) -> dict[re.Match[str], str]:
        """As in `precision and recall are 91.5 and 88.2`, or `P/R: 91.5/88.2`."""
        opening = self.text[: numbers[0].start()] if numbers else ""
        named = [part for part in re.split(r",|/|、| and ", opening) if meaning(part).metric]
        return dict(zip(numbers, named, strict=True)) if len(named) == len(numbers) > 1 else {}

    def _earlier_metric(self, number: re.Match[str]) -> str | None:
        """For `this code reaches 76.1%`, the metric that the paragraph or its heading has named."""
        before = self.text[: number.start()]
        if self.block.kind == "code" or not ends_with(before.rstrip(" ~"), "linking"):
            return None
        if cue("change_before").search(before) or re.search(r"\b(is|are|of|to|be) $", before):
            return None
        return first_metric([self.block.text.partition(self.lines)[0], *self.block.headings[:1]])

    def _listed_metric(self) -> str | None:
        """For an item such as `Cora: 81.5`, the metric that the list is of."""
        is_entry = self.block.kind != "code" and re.fullmatch(
            r"[^:]{1,50}: ?[~\d.±% ]+(\(.*\))?\.?", self.text.strip()
        )
        return first_metric(self.block.surroundings[:3]) if is_entry else None

    def _is_something_else(self, before: str, after: str) -> bool:
        """A version, a setting, a size or a gain."""
        clause = _CLAUSE_END.split(before)[-1]
        name = _LINKING.sub("", before[-80:])
        following = _CLAUSE_END.split(after)[0].split()[:3]
        if "than" in following[:1] or (
            following[:1] not in (["on"], ["in"], ["for"]) and says(" ".join(following), "change_after")
        ):
            return True
        if cue("unit").match(after.lstrip(" -")) or re.match(r"[A-Za-z_]| ?[=:] ?\d", after):
            return True
        if ends_with(before.rstrip(" ~"), "change_before") or ends_with(name, "change_before"):
            return True
        if ends_with(before.rstrip(" >=<"), "software") or re.search(
            r"(--[\w-]+[ =]|[<>]=? ?|at IoU )$", before
        ):
            return True
        if says(before.rpartition(",")[2], "condition") or (
            cue("setting").match(after.strip()) and not meaning(clause).metric
        ):
            return True
        return ends_with(re.sub(r"[ _](rate|率)$|率$", "", name), "setting") or ends_with(name, "setting")

    def _metric(self, before: str, after: str) -> tuple[str | None, int]:
        """The words that name the number, and how much of the text after it they take."""
        following = " ".join(_CLAUSE_END.split(after.lstrip(" ("))[0].split()[:5])
        following = re.split(r" (?:on|for|in|at|over) (?=\S)", following)[0]
        preceding = " ".join(_CLAUSE_END.split(before.rstrip(" (:="))[-1].split()[-9:])
        is_labelled = before.rstrip().endswith((":", "=")) or self.block.kind == "code"
        names_next = re.match(r"[^,;(]*[:=]", after) or (is_labelled and meaning(preceding).metric)
        if meaning(following).metric and not names_next:
            return following, len(following) + 1
        if meaning(preceding).metric:
            return first_metric([preceding]) or preceding, 0
        if self.block.kind != "code" and (
            before.rstrip().endswith(":") or ends_with(before.rstrip(" ~"), "linking")
        ):
            return first_metric([before]), 0
        return None, 0

    def _is_own(self, number: re.Match[str], before: str, after: str) -> bool:
        """The last mention of a party before the number decides, unless one is named right after it."""
        tail = _CLAUSE_END.split(after)[0]
        if re.search(r"\bfrom( \w+)? ?$|[从由]$", before) and re.search(r"\bto\b|[到至]", after):
            return False
        if re.search(r"\bto ?$|[到至]$", before) and re.search(
            r"\bfrom\b|[从由]", self.text[: number.start()]
        ):
            return True
        if self.identity.owns(tail) and re.match(r" ?(for|with|by) ", tail):
            return True
        is_attributed = is_quoted(tail) and not says(tail, "contrast") and not re.search(r"\bas\b", tail)
        if (is_attributed and not says(before, "own", "speaker")) or re.match(
            r" ?\((paper|baseline)\)", after
        ):
            return False
        said = _NO_PARTY.sub("", self.text[: number.start()])
        ours = _last(cue("own", "speaker"), said), _last(self.identity.pattern, said)
        theirs = _last(cue("source", "rival", "rival_in_prose", "contrast"), said)
        if theirs < 0 and max(ours) < 0:
            rest = self.text[number.end() :]
            answered = says(rest, "contrast") and self.identity.owns(rest) and NUMBER.search(rest)
            return not (answered or is_borrowed(self.block) or self._is_listed_rival())
        return max(ours) >= theirs

    def _is_listed_rival(self) -> bool:
        return (
            self.block.kind != "paragraph"
            and is_quoted(self.block.lead)
            and not says(self.block.lead, "own", "speaker")
        )

    def _labels(self, before: str, tail: str) -> tuple[str, ...]:
        if place := re.search(r"\bon (?:the )?([A-Z][\w-]*)", tail):
            return (place[1],)
        if entry := re.fullmatch(r"\s*([^:,]{1,50}): ?~?", before):
            return () if meaning(entry[1]).metric else (entry[1],)
        return tuple(re.findall(r"\b[Oo]n (?:the )?([A-Z][\w-]*)", self.text)[:1])


def _last(pattern: re.Pattern[str], text: str) -> int:
    return max((found.end() for found in pattern.finditer(text)), default=-1)
