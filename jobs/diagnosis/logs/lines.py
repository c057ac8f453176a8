"""A log's lines as the program printed them: without colours, redraws or the prefixes that others added."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from jobs.diagnosis.logs.excerpt import raw_lines
from jobs.diagnosis.logs.patterns import pattern, says
from jobs.execution.terminal import plain

HEADER = "Traceback (most recent call last):"
_KEPT_START, _KEPT_END = 4000, 1000
_MOST_PREFIXES, _LONGEST_PREFIX = 8, 120

# A paste often loses the escape character, or spells it out.
_SPELT_COLOUR = re.compile(r"(?:\^\[|\\x1b|\\033|\\u001b|[\ufffd␛←])?\[\d{1,2}(?:;\d{1,3}){0,6}m(?![\]/])")
_FRAME = re.compile(r' {0,2}File "[^"]+", line \d')
_GLUED = re.compile(
    r"(?:\[rank\d+\]: ?)?(?<!Group )Traceback \(most recent call last\):"
    r'|(?<=call last\):) *File "'
    r"|(?:(?<=it/s\])|(?<=s/it\]))(?=[A-Za-z/\[])"
)
_RUN_ON = re.compile(r'File "[^"]+", line \d+, in \S+ +\S.*\b\w+(?:Error|Exception): ')
_RUN_ON_PARTS = re.compile(r'(File "[^"]+", line \d+(?:, in \S+)?|(?<= )[\w.]+(?:Error|Exception): .*)')
_CLOCK = re.compile(r"\d[.:]\d")


class Line(NamedTuple):
    number: int
    text: str
    process: str = ""
    """The prefix that tells its writer from others that share the log."""
    test: str | None = None


def read_lines(log: Path) -> list[Line]:
    """Lines that a carriage return parts, or that were glued together, share a number."""
    lines: list[Line] = []
    for number, raw in raw_lines(log):
        if raw.strip() or (lines and lines[-1].text):
            lines += (_without_known_prefix(Line(number, text)) for text in _drafts(_decoded(raw)))
    lines = [piece for line in lines for piece in _refolded(line)]
    if prefix := _learnt_prefix(lines):
        lines = [_without(prefix, line) for line in lines]
    return [piece for line in lines for piece in _unglued(line)]


def _decoded(raw: bytes) -> str:
    try:
        return raw.decode()
    except UnicodeDecodeError:
        text = raw.decode(errors="replace")
        # Nothing in it was UTF-8 beyond ASCII, so it is likelier a Windows code page than a damaged line.
        return raw.decode("cp1252", "replace") if text.replace("\ufffd", "").isascii() else text


def _drafts(text: str) -> list[str]:
    """What was written on one line, less the progress bars that were drawn over."""
    drafts = [shown for draft in text.split("\r") if (shown := _shown(draft))] or [""]
    return [draft for draft in drafts[:-1] if not _is_redrawn(draft)] + drafts[-1:]


def _is_redrawn(draft: str) -> bool:
    return says(draft, "line.progress") and HEADER not in draft


def _shown(text: str) -> str:
    if len(text) > _KEPT_START + _KEPT_END:
        text = f"{text[:_KEPT_START]} … {text[-_KEPT_END:]}"
    text = plain(text.replace("\0", "").replace("\ufeff", "").replace("\xa0", " "))
    return _SPELT_COLOUR.sub("", text).rstrip()


def _refolded(line: Line) -> list[Line]:
    """A traceback pasted into a web form often comes out as one paragraph."""
    if not _RUN_ON.search(line.text) or "\\n" in line.text:
        return [line]
    return [line._replace(text=part.strip()) for part in _RUN_ON_PARTS.split(line.text) if part.strip()]


def _without_known_prefix(line: Line) -> Line:
    text, process = line.text, ""
    if stamp := pattern("prefix.collector").match(text):
        text = text[stamp.end() :]
    while writer := pattern("prefix.process").match(text):
        text, process = text[writer.end() :], process + writer[0].strip()
    return Line(line.number, text, process)


def _learnt_prefix(lines: list[Line]) -> re.Pattern[str] | None:
    """What stands before frames, where Python puts only spaces: a quote mark, a host, a logger's stamp."""
    shapes: dict[str, None] = {}
    headed = {_shape(line.text.partition(HEADER)[0]) for line in lines if HEADER in line.text}
    for line in lines:
        frame = _FRAME.search(line.text, 0, _LONGEST_PREFIX + 400)
        if frame and 0 < frame.start() <= _LONGEST_PREFIX:
            shape = _shape(line.text[: frame.start()])
            if shape and (shape in headed or (not headed and shape != "E")):
                shapes[shape] = None
    longest_first = sorted(list(shapes)[:_MOST_PREFIXES], key=len, reverse=True)
    return re.compile(rf"\s*(?:{'|'.join(longest_first)})(?: |$|(?<=\W))") if shapes else None


def _shape(prefix: str) -> str:
    """An expression for `prefix` with any numbers in it. Empty for the margin of an exception group."""
    pieces = re.findall(r"\d+|\s+|.", prefix[: _LONGEST_PREFIX + 1].strip(" |+") and prefix.strip())
    return "".join(r"\d++" if p.isdecimal() else r"\s++" if p.isspace() else re.escape(p) for p in pieces)


def _without(prefix: re.Pattern[str], line: Line) -> Line:
    found = prefix.match(line.text)
    if not found:
        return line
    writer = "" if _CLOCK.search(found[0]) else found[0].strip(" >")
    rest = _without_known_prefix(Line(line.number, line.text[found.end() :]))
    return rest._replace(process=line.process + writer + rest.process)


def _unglued(line: Line) -> Iterator[Line]:
    """A traceback starts wherever the cursor was, such as at the end of a progress bar."""
    cuts = [found.start() for found in _GLUED.finditer(line.text) if line.text[: found.start()].strip(" |")]
    if not cuts:
        yield line
        return
    for start, end in zip([0, *cuts], [*cuts, None], strict=True):
        piece = _without_known_prefix(Line(line.number, line.text[start:end].rstrip()))
        yield piece._replace(process=piece.process or line.process)
