"""One line of output as a terminal would show it."""

import re
from dataclasses import dataclass
from itertools import groupby

from jobs.execution.styles import restyle

MAX_SPANS = 200
_MAX_JUMP = 500
"""The furthest column that an escape can move to, so that a few bytes can't make a huge line."""

_CONTROL = r"\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069"
_HAS_CONTROL = re.compile(f"[{_CONTROL}]")
_TOKEN = re.compile(
    rf"""(?P<text>[^{_CONTROL}]+)
    | (?P<back>\x08+)
    | (?P<home>\r)
    | \x1b\[ (?P<parameters>[0-9;:]{{0,64}}) (?P<command>[mKGCD])
    | \x1b\[ [0-?]* [ -/]* [@-~]?                       # any other control sequence, finished or not
    | \x1b[\]PX^_] [^\x07\x1b\r]* (?:\x07|\x1b\\)?      # a title, a link's address, an image
    | \x1b [ -/]* [0-~]?
    | [\x07\x0b\x0c\x0e\x0f]
    | (?P<junk>[{_CONTROL}])
    """,
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Span:
    text: str
    style: str = ""
    """CSS classes, such as "fg-red bold"."""


def render(text: str) -> list[Span]:
    """`text` has no `\\n`. Every line starts in the default style, so that any line can be read alone."""
    if not _HAS_CONTROL.search(text):
        return [Span(text)] if text else []
    return _draw(text).spans()


def plain(text: str) -> str:
    return "".join(_draw(text).characters) if _HAS_CONTROL.search(text) else text


class _Row:
    def __init__(self) -> None:
        self.characters: list[str] = []
        self.styles: list[str] = []
        self.column = 0
        self.style = ""

    def write(self, text: str) -> None:
        self._put(self.column, text, self.style)
        self.column += len(text)

    def obey(self, command: str, parameters: str) -> None:
        number = int(parameters) if parameters.isdecimal() else 0
        steps = max(number, 1)
        if command == "m":
            self.style = restyle(self.style, parameters)
        elif command == "K":
            self._erase(number)
        elif command == "D":
            self.column = max(0, self.column - steps)
        else:
            target = steps - 1 if command == "G" else self.column + steps
            self.column = min(target, max(_MAX_JUMP, self.column))

    def spans(self) -> list[Span]:
        text, spans, start = "".join(self.characters), list[Span](), 0
        for style, run in groupby(self.styles):
            if len(spans) == MAX_SPANS - 1:
                return [*spans, Span(text[start:])]
            end = start + len(list(run))
            spans.append(Span(text[start:end], style))
            start = end
        return spans

    def _put(self, column: int, text: str, style: str) -> None:
        gap = column - len(self.characters)
        self.characters += " " * gap
        self.styles += [""] * gap
        self.characters[column : column + len(text)] = text
        self.styles[column : column + len(text)] = [style] * len(text)

    def _erase(self, mode: int) -> None:
        if mode == 1 and self.column + 1 < len(self.characters):
            self._put(0, " " * (self.column + 1), "")
        else:
            start = self.column if mode == 0 else 0
            del self.characters[start:], self.styles[start:]


def _draw(text: str) -> _Row:
    row = _Row()
    for token in _TOKEN.finditer(text):
        match token.lastgroup:
            case "text":
                row.write(token[0])
            case "junk":
                row.write("\ufffd")
            case "home":
                row.column = 0
            case "back":
                row.column = max(0, row.column - len(token[0]))
            case "command":
                row.obey(token["command"], token["parameters"])
    return row
