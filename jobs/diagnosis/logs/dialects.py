"""Tracebacks from rich, IPython, VS Code, faulthandler and exception groups, reworded as plain ones."""

import re
from collections.abc import Iterable, Iterator
from itertools import takewhile

from jobs.diagnosis.logs.lines import HEADER, Line
from jobs.diagnosis.logs.tracebacks import END, is_exception

_BOX_TOP = re.compile(r"\s*[╭┌+][─-]+ Traceback \(most recent call last\)")
_BOX_ROW = re.compile(r"\s*[│|] ?(.*?)[│|]?$")
_BOX_BOTTOM = re.compile(r"\s*[╰└+][─-]{3}")
_BOX_PLACE = re.compile(r"(?P<path>\S.*?):(?P<line>\d{1,9}) ?in ?(?P<function>[\w<>.]+)$")
_BOX_MARKED = re.compile(r"[❱>] +\d+ (.*)")
_BOX_OTHER = re.compile(r"$|\s|\d+ |[╭│╰┌└]")

_CELL_HEADER = re.compile(r"\s*[\w.]+ *Traceback \(most recent call last\)$")
_CELL_PLACES = (
    re.compile(r"\s*File (?P<path>[^\"].*?):(?P<line>\d{1,9})(?:,? in (?P<function>[\w<>.]+).*)?$"),
    re.compile(r"\s*(?P<path>Cell In ?\[\d*\]), line (?P<line>\d{1,9})(?:, in (?P<function>[\w<>.]+).*)?$"),
    re.compile(
        r"\s*(?P<path>Input In \[\d*\]|<[\w -]+>|\S.*?\.py[xc]?),? in (?P<function><[^>]+>|[\w.]+)(?:\(.*)?$"
    ),
)
_CELL_MARKED = re.compile(r"\s*-*> *(\d{1,9})(?: (.*))?$")
_CELL_SIGN = re.compile(
    r"\s*(?:-+> *\d+ |File [^\"]+:\d|Cell In ?\[|\w+ +Traceback \(most recent call last\)$)"
)
_CELL_CONTEXT = re.compile(r"\s*(?:\d+(?: |$)|\(\.\.\.\)|\[\.\.\. skipping)")

_DEBUGGER_HEADER = re.compile(r"\s*Exception has occurred: ([\w.]+)")
_DEBUGGER_FRAME = re.compile(r'\s*File "')

_GROUP_HEADER = "Exception Group Traceback"
_GROUP_MARGIN = re.compile(r"\s*(?:\|(?: |$)|\+ Exception Group )")

_CRASH = re.compile(r"(?:Fatal Python error|Windows fatal exception): (?!Aborted)(.+)")
_CRASH_FRAME = re.compile(r'\s*File "(.+)", line (\d{1,9}) in (\S+)$')


def frame_lines(at: Line, path: str, line: str | None, function: str | None, code: str = "") -> list[Line]:
    place = f'  File "{path}"' + (f", line {line}" if line else "") + (f", in {function}" if function else "")
    return [at._replace(text=place), *([at._replace(text=f"    {code.strip()}")] if code.strip() else [])]


def from_rich(lines: Iterable[Line]) -> Iterator[Line]:
    rows: list[Line] = []
    for line in lines:
        if _BOX_TOP.match(line.text):
            yield line._replace(text=HEADER)
            rows = [line._replace(text="")]
        elif (rows or line.text.startswith("│ ")) and (row := _BOX_ROW.match(line.text)):
            rows.append(line._replace(text=row[1].rstrip()))
        else:
            yield from _box_frames(rows)
            if not (rows and _BOX_BOTTOM.match(line.text)):
                yield line
            rows = []
    yield from _box_frames(rows)


def unwrapped(lines: list[Line]) -> list[Line]:
    """Rich folds the message under its box at the box's width."""
    joined: list[Line] = []
    width = filled = 0
    for line in lines:
        words = line.text.split(maxsplit=1)
        if filled and words and filled + len(words[0]) >= width and not is_exception(line.text):
            joined[-1] = joined[-1]._replace(text=f"{joined[-1].text} {line.text}")
            filled = len(line.text)
            continue
        boxed = joined and _BOX_BOTTOM.match(joined[-1].text) and is_exception(line.text)
        width = len(joined[-1].text) if boxed else 0
        filled = len(line.text) if len(line.text) <= width else 0
        joined.append(line)
    return joined


def _box_frames(rows: list[Line]) -> Iterator[Line]:
    wrapped: list[Line] = []
    for row in rows:
        if marked := _BOX_MARKED.match(row.text):
            yield row._replace(text=f"    {marked[1].replace('│', ' ').strip()}")
        if marked or _BOX_OTHER.match(row.text):
            wrapped = []
            continue
        wrapped = [*wrapped[-4:], row]
        if place := _BOX_PLACE.match("".join(each.text for each in wrapped)):
            yield from frame_lines(wrapped[0], place["path"], place["line"], place["function"])
            wrapped = []


def from_ipython(lines: list[Line]) -> Iterator[Line]:
    if not any(_CELL_SIGN.match(line.text) for line in lines):
        yield from lines
        return
    for index, line in enumerate(lines):
        if _CELL_HEADER.match(line.text):
            yield line._replace(text=HEADER)
        elif place := _cell_place(line.text):
            number, code = _marked_line(lines[index + 1 : index + 40])
            function = place["function"] and re.sub("<cell line.*", "<module>", place["function"])
            yield from frame_lines(
                line, place["path"], place.groupdict().get("line") or number, function, code
            )
        elif not (_CELL_MARKED.match(line.text) or _CELL_CONTEXT.match(line.text)):
            yield line


def _cell_place(text: str) -> re.Match[str] | None:
    return next((found for place in _CELL_PLACES if (found := place.match(text))), None)


def _marked_line(following: list[Line]) -> tuple[str | None, str]:
    for line in takewhile(lambda line: not _cell_place(line.text), following):
        if marked := _CELL_MARKED.match(line.text):
            return marked[1], marked[2] or ""
    return None, ""


def from_debugger(lines: list[Line]) -> list[Line]:
    """VS Code shows the type, the message, then the frames from the innermost outwards."""
    start = next((place for place, line in enumerate(lines) if _DEBUGGER_HEADER.match(line.text)), None)
    if start is None or not (named := _DEBUGGER_HEADER.match(lines[start].text)):
        return lines
    rest = lines[start + 1 :]
    message = list(takewhile(lambda line: line.text and not _DEBUGGER_FRAME.match(line.text), rest))
    stack = list(takewhile(lambda line: line.text.startswith((" ", 'File "')), rest[len(message) :]))
    frames: list[list[Line]] = [[]]
    for line in stack:
        if _DEBUGGER_FRAME.match(line.text):
            frames.append([])
        frames[-1].append(line)
    first = message[0] if message else lines[start]._replace(text="")
    return [
        *lines[:start],
        lines[start]._replace(text=HEADER),
        *(line for frame in reversed(frames) for line in frame),
        first._replace(text=f"{named[1]}: {first.text}"),
        *message[1:],
        first._replace(text=END),
        *rest[len(message) + len(stack) :],
    ]


def from_groups(lines: list[Line]) -> list[Line]:
    if not any(_GROUP_HEADER in line.text for line in lines):
        return lines
    return [
        line._replace(text=line.text[margin.end() :]) if (margin := _GROUP_MARGIN.match(line.text)) else line
        for line in lines
    ]


def _crash_frames(innermost_first: list[Line]) -> list[Line]:
    frames: list[Line] = []
    for line in innermost_first:
        if not (place := _CRASH_FRAME.match(line.text)):
            break
        frames[:0] = frame_lines(line, place[1], place[2], place[3])
    return frames


def from_faulthandler(lines: list[Line]) -> Iterator[Line]:
    """An abort is left as it is, since whatever aborted has said why in the lines before it."""
    crash: Line | None = None
    for index, line in enumerate(lines):
        if found := _CRASH.match(line.text):
            crash = line._replace(text=f"Fatal Python error: {found[1]}")
        elif crash and line.text.startswith(("Current thread 0x", "Stack (most recent call first)")):
            yield crash._replace(text=HEADER)
            yield from _crash_frames(lines[index + 1 : index + 101])
            yield from (crash, crash._replace(text=END))
            crash = None
        elif not _CRASH_FRAME.match(line.text):
            yield line
