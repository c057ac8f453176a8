"""The reports of pytest and unittest, reworded as plain tracebacks whose lines name their test."""

import re
from collections.abc import Iterator

from jobs.diagnosis.logs.dialects import frame_lines
from jobs.diagnosis.logs.lines import HEADER, Line
from jobs.diagnosis.logs.tracebacks import END, is_exception, joins_chain

_TITLE = re.compile(
    r"_+ (?:ERROR (?:collecting|at \w+ of) )?([^_ ].*?|_\w.*?) _+$|\w+ while loading conftest '(.+)'"
)
_SECTION_END = re.compile(r"={3,}|-{3,} Captured |!{3,} ")
_SUMMARY = re.compile(r"(?:FAILED|ERROR) (\S+\.py(?:::\S.*?)?)(?: - (.*))?$")
_PLACE = re.compile(r"(\S.*?\.\w+|<.+>):(\d{1,9}):(?: in (\S+)| [\w.]+)?$")
_DEFINITION = re.compile(r"\s+(?:async )?def (\w+)")
_ERROR = re.compile(r"E(?: {3}|$)")
_UNITTEST = re.compile(r"(?:FAIL|ERROR): (\w+) \(([\w.]+)\)")


def from_pytest(lines: list[Line]) -> Iterator[Line]:
    summaries = [(line, found) for line in lines if (found := _SUMMARY.match(line.text))]
    tests = {found[1].partition("::")[2].replace("::", "."): found[1] for _, found in reversed(summaries)}
    reported = False
    for title, section in _sections(lines):
        if any(_ERROR.match(line.text) and line.text != "E" for line in section):
            yield from _reworded(section, tests.get(title) or _node_id(title, section))
            reported = True
        elif title and any(HEADER in line.text for line in section):
            yield from (line._replace(test=tests.get(title, title)) for line in section)
            reported = True
        else:
            yield from section
    for line, found in summaries:
        if found[2] and not reported:
            yield from (line._replace(text=text, test=found[1]) for text in (_typed(found[2]), END))


def _sections(lines: list[Line]) -> Iterator[tuple[str, list[Line]]]:
    title, section = "", list[Line]()
    for line in lines:
        found = _TITLE.match(line.text)
        if found or _SECTION_END.match(line.text):
            yield title, section
            title, section = (found[1] or found[2]) if found else "", []
        section.append(line)
    yield title, section


def _node_id(title: str, section: list[Line]) -> str | None:
    path = next((place[1] for line in section if (place := _PLACE.match(line.text))), None)
    if not title or not path or title.endswith(".py"):
        return title or None
    name, bracket, parameters = title.partition("[")
    return f"{path}::{name.replace('.', '::')}{bracket}{parameters}".replace("\\", "/", path.count("\\"))


def _reworded(section: list[Line], test: str | None) -> Iterator[Line]:
    part: list[Line] = []
    for line in section:
        if joins_chain(line.text):
            yield from (*_traceback(part), line)
            part = []
        else:
            part.append(line._replace(test=test))
    yield from _traceback(part)
    yield section[-1]._replace(text=END)


def _traceback(part: list[Line]) -> Iterator[Line]:
    errors = [line._replace(text=line.text[1:]) for line in part if _ERROR.match(line.text)]
    if not errors:
        return
    yield part[0]._replace(text=HEADER)
    yield from _frames(part)
    start = next((index for index, line in enumerate(errors) if is_exception(line.text)), 0)
    # A syntax error's own place comes before its name.
    start = start if errors[0].text.lstrip().startswith('File "') else 0
    yield from errors[:start]
    first = errors[start].text
    margin = len(first) - len(first.lstrip())
    yield errors[start]._replace(text=_typed(first.strip()))
    yield from (line._replace(text=line.text[margin:]) for line in errors[start + 1 :])


def _typed(text: str) -> str:
    if text.startswith("assert "):
        return f"AssertionError: {text}"
    return f"FixtureLookupError: {text}" if text.startswith("fixture '") else text


def _frames(part: list[Line]) -> Iterator[Line]:
    """The long style puts a frame's place after its source, and the short style before."""
    function, code = None, ""
    for line, following in zip(part, [*(each.text for each in part[1:]), ""], strict=True):
        if line.text.startswith(">"):
            code = line.text[1:]
        elif defined := _DEFINITION.match(line.text):
            function = function or defined[1]
        elif not _ERROR.match(line.text) and (place := _PLACE.match(line.text)):
            if place[3] and following.startswith("    "):
                code = following
            yield from frame_lines(line, place[1], place[2], place[3] or function, code.replace("???", ""))
            function, code = None, ""


def from_unittest(lines: list[Line]) -> Iterator[Line]:
    test = None
    for line in lines:
        if found := _UNITTEST.match(line.text):
            test = found[2] if found[2].endswith(f".{found[1]}") else f"{found[2]}.{found[1]}"
        elif line.text.startswith("Ran "):
            test = None
        elif test and line.text.startswith("=" * 20):
            line = line._replace(text=END)
        yield line._replace(test=test) if test else line
