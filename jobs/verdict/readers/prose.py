"""`name: value` in all its spellings, and sentences."""

import re
from dataclasses import dataclass, field

from jobs.verdict.position import MARKER, PROGRESS
from jobs.verdict.readers.mentions import HAS_VALUE, NUMBER, Mention, Number, number_from
from projects.scan.vocabulary import Vocabulary, words

# Digits that belong to a name (F1, top-5, top 5, Hits@10, mAP@0.5:0.95, R^2) are not values.
_VALUE = re.compile(
    r"(?P<name>@\ ?\[?[\d.]+(?:[:-]0?\.\d+|-\d+){0,2}\]?|\btop\ \d\b(?!\.\d)"
    r"|\bIoU=0?\.\d+(?::0?\.\d+)?(?=\)|\]))|"
    rf"(?<![a-z_\d^])(?<![a-z\d][-.])(?!(?<=[a-z\d])-){NUMBER.pattern}(?![\d_]|\.\d|-[a-z])",
    re.IGNORECASE | re.VERBOSE,
)
_NOISE = re.compile(
    r"(?<!\S)\S{1,200}\.(?:pt|pth|ckpt|h5|hdf5|keras|pkl|bin|tar|npy|npz|json|csv|txt|log|ya?ml|png|py)\b"
    r"|\|nrefs:\S{1,200}|\+case\.\S{1,200}"  # sacreBLEU's signature
    r"|(?<!\S)--[a-z][\w-]*[= ]\S+|\b\d+:\d\d(?::\d\d)?\b(?!\.)"
    r"|\bETA:(?: \d+s\b)?|\b\d+\s?[mu]?s/(?:step|epoch|sample)"
)
_CLAUSE_BREAK = re.compile(r"[|;\t]|,(?![^()]{0,40}\))|\s-+>?\s|\.\s(?=[A-Z])|。")
_ENDS_IN_SIGN = re.compile(r"(?:[:=]|->|=>|→|\s-)[\s\[(*$]*$")
_ENDS_IN_BOUND = re.compile(r"(?:(?<![-=>])>|<|[<>]=|[≥≤]|\b(?:above|below|than|exceeds?|under|by|from))\s*$")
_LINKS = frozenset({"is", "was", "of", "at", "to", "reached", "reaches", "achieved", "set", "score", "rate"})
_UNIT = re.compile(r"\s?(?:[mµ]?s|secs?|seconds|min|minutes|h|[KMG]i?B?|x)\b")
_TRAILER = re.compile(
    r"\s*(?:dB\s*)?(?:\([^()\d]{1,60}\)|(?:on|for|in|as|over|across)\s[^,;|:=(]{1,80}(?=$|[,;(]))"
)
_NAME_AFTER = re.compile(r"\s+((?:[a-z][\w@-]*\s?){1,8})(?=$|[,.;()!])", re.IGNORECASE)
_SLASHED = re.compile(
    r"(?P<names>(?<![\w@-])[\w@-]{1,30}(?: ?/ ?[\w@-]{1,30}){1,5})(?P<rest>[^:=/\d]{0,30})[:=]\s*"
    r"(?P<values>\d*\.\d+%?(?: dB)?(?: ?[/;,] ?\d*\.\d+%?){1,5})"
)
_DECIMAL_COMMA = re.compile(r"([:=] ?(?:0(?=,\d)|\d+(?=,(?:\d\d?|\d{4,})\b))),(\d+)(?![,.]?\d)")
_LISTED = re.compile(
    r"[\[(](?P<names>[\w @-]{1,30}(?:,[\w @-]{1,30}){1,5})[\])][:= ]{1,3}[\[(]?"
    r"(?P<values>\d*\.\d+(?:,? \d*\.\d+){1,5})"
)
_SERIES = re.compile(r"\[\s{0,4}(?:-?\d*\.\d+,?\s{1,4}){1,500}-?\d*\.\d+\s{0,4}\]")
_QUOTED_LABEL = re.compile(r"""\(u?['"]([^'"]{1,80}?)[:= ]{0,3}['"], (?=[-\d])""")
_ROUGE_PART = re.compile(r"(ROUGE-[\w.*]{1,6}) Average_([RPF])\b")
_ROUGE_PARTS = {"R": "recall", "P": "precision", "F": ""}
"""Of the three values that ROUGE-1.5.5 prints, papers report F."""
_MAX_LEAD = 300


@dataclass
class _Sentence:
    """What has been read of a line so far."""

    position: str
    lead: str = ""
    mentions: list[Mention] = field(default_factory=list)

    def add(self, label: str, number: Number) -> None:
        self.mentions.append(Mention(label.strip(" :=*-[]>"), number, f"{self.position} | {self.lead}"))


class ProseReader:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._read = vocabulary.read
        self._may_name_result = vocabulary.may_name_result
        self._label_above = ""

    def __call__(self, line: str) -> list[Mention] | None:
        if NUMBER.fullmatch(line.strip()):
            line = f"{self._label_above} {line}"
        self._label_above = line if line.endswith(":") else ""
        if not (HAS_VALUE.search(line) and self._may_name_result(line)):
            return None
        line = _as_pairs(line)
        markers = [found[0] for found in MARKER.finditer(line)]
        line = MARKER.sub(" ", line)
        progress = [found[0] for found in PROGRESS.finditer(line)]
        line = PROGRESS.sub(" | ", line)
        sentence = _Sentence(" ".join([*progress[:1], "|", *markers[:4]]))
        before, start = "", 0
        for found in _VALUE.finditer(line):
            if found["name"] or found.start() < start:
                continue
            before, start = before[-_MAX_LEAD:] + line[start : found.start()], found.end()
            number, after = number_from(found), line[start : start + 120]
            if number.whole and not self._announces(before):
                continue  # a count inside the label, as in "on the 10000 test images"
            start += self._take(sentence, before[-_MAX_LEAD:], number, after)
            before = ""
        return sentence.mentions or None

    def _announces(self, before: str) -> bool:
        """Whether the text ends the way that a label does."""
        if _ENDS_IN_SIGN.search(before[-20:]):
            return True
        last = before.split()[-1:]
        return bool(last) and (self._read(last[0]).metric is not None or last[0] in ("is", "was"))

    def _take(self, sentence: _Sentence, before: str, number: Number, after: str) -> int:
        """Note one number. Returns how much of the text after it was part of its label."""
        lead, label = self._divide(before)
        if self._read(lead).splits and self._read(sentence.lead).splits:
            sentence.lead = ""
        sentence.lead = f"{sentence.lead} {lead}"[-_MAX_LEAD:]
        if _ENDS_IN_BOUND.search(label[-20:]) or _UNIT.match(after):
            return 0
        if not self._read(label).metric and not _ENDS_IN_SIGN.search(label[-20:]):
            name = _NAME_AFTER.match(after)
            if name and self._read(" ".join(name[1].split()[:3])).metric:
                sentence.add(f"{label} {name[1]}", number)
                return name.end()
        if not self._is_label(label):
            return 0
        trailer = _TRAILER.match(after)
        sentence.add(label.rstrip(" :=") + (trailer[0] if trailer else ""), number)
        return trailer.end() if trailer else 0

    def _divide(self, before: str) -> tuple[str, str]:
        """The text before a number, as what leads up to its label and the label."""
        sign = _ENDS_IN_SIGN.search(before)
        body, ending = (before[: sign.start()].rstrip(" :|,"), ":") if sign else (before.rstrip(), "")
        *clauses, label = _CLAUSE_BREAK.split(body)
        head, colon, tail = label.rpartition(":")
        if colon and words(tail) and not tail[0].isdigit() and tail[0] != ".":
            return " ".join([*clauses, head]), tail + ending
        return " ".join(clauses), label + ending

    def _is_label(self, label: str) -> bool:
        said = words(label)
        if not said:
            return False
        if label.endswith((":", ")")) or said[-1] in _LINKS:
            return True
        last = self._read(" ".join(label.split()[-1:]))
        return bool(last.metric or last.splits or last.marks or (self._read(label).metric and len(said) <= 4))


def _as_pairs(line: str) -> str:
    """The line with each value next to its name, and without numbers that are no single result."""
    if "ROUGE" in line:
        line = _ROUGE_PART.sub(lambda found: f"{found[1]} {_ROUGE_PARTS[found[2]]}", line)
    line = _DECIMAL_COMMA.sub(r"\1.\2", _NOISE.sub(" ", line))
    if "/" in line:
        line = _SLASHED.sub(_unzip, line)
    if "(" in line or "[" in line:
        line = _QUOTED_LABEL.sub(r"; \1: ", _LISTED.sub(_unzip, line))
        line = _SERIES.sub(" several; ", line)
    return line


def _unzip(found: re.Match[str]) -> str:
    """`PSNR/SSIM: 32.2/0.89` as `: PSNR: 32.2, SSIM: 0.89`."""
    names, values = re.split("[/,]", found["names"]), re.findall(r"[\d.]+%?", found["values"])
    if len(names) != len(values):
        return found[0]
    rest = found.groupdict().get("rest", "")
    return ": " + ", ".join(f"{name} {rest}: {value}" for name, value in zip(names, values, strict=True))
