"""Python dicts and JSON objects, on one line or spread over many."""

import re

from jobs.verdict.position import MARKER
from jobs.verdict.readers.mentions import NUMBER, Mention, Number, number_from

_OPENING = re.compile(r"""\{\s*(?:u?["'][^"']{1,80}["']\s*:|$)""")
_CONTINUATION = re.compile(r"""\s*(?:u?["']|[{}\[\]\d-])""")
_TOKEN = re.compile(
    r"""["'](?P<key>[^"']{1,80})["']\s{0,4}:\s{0,4}(?:u?["'](?P<text>[^"']{0,200})["']|(?P<bare>[-+\w.]{1,40})|(?=\{))
    | [{}]""",
    re.VERBOSE,
)
_NAMING_KEY = re.compile(
    r"split|phase|mode|stage|set|subset|dataset|task|metric|name|model|method|source|event|type"
)
_MAX_DEPTH = 16
_MAX_NOTES = 8

_Notes = list[str]
"""A record's key in the enclosing one, and the fields that say what it is about."""


class RecordReader:
    def __init__(self) -> None:
        self._open: list[_Notes] = []

    def __call__(self, line: str) -> list[Mention] | None:
        start, key = 0, ""
        if not (self._open and _CONTINUATION.match(line)):
            self._open.clear()
            opening = _OPENING.search(line)
            if not opening:
                return None
            start, key = opening.start(), line[: opening.start()]
        found: list[tuple[str, Number, list[_Notes]]] = []
        for token in _TOKEN.finditer(line, start):
            if token[0] == "{":
                self._open = [*self._open[-_MAX_DEPTH:], [key]]
            elif token[0] == "}":
                self._open = self._open[:-1]
            elif self._open and (number := self._take_field(token)):
                found.append((token["key"], number, self._open))
            key = token["key"] if token["key"] and not (token["text"] or token["bare"]) else ""
        # Only now, since "split" may follow the numbers that it describes.
        return [
            Mention(label, number, " ".join(note for notes in path for note in notes))
            for label, number, path in found
        ]

    def _take_field(self, token: re.Match[str]) -> Number | None:
        key, value = token["key"], token["text"] or token["bare"] or ""
        number = NUMBER.fullmatch(value)
        notes = self._open[-1]
        if MARKER.match(f"{key} {value}"):
            note = f"{key} {value}"
        elif not number and _NAMING_KEY.fullmatch(key.lower()):
            note = value
        else:
            return number_from(number) if number else None
        if len(notes) < _MAX_NOTES:
            notes.append(note)
        return None
