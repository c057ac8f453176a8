"""Edits to a call's keyword arguments."""

import ast
import re
from collections.abc import Iterable

from jobs.repair.rewrites.source import Source


def calls_of(source: Source, functions: Iterable[str]) -> list[ast.Call]:
    """A function is a full dotted name, or `.name` for anything's attribute of that name."""
    exact, endings = set(functions), tuple(each for each in functions if each.startswith("."))
    named = ((call, source.resolve(call.func)) for call in source.calls)
    return [call for call, name in named if name in exact or name.endswith(endings)]


def add_keyword(source: Source, call: ast.Call, name: str, value: str) -> None:
    """Unless the call has it, or may have it through `**`."""
    if any(each.arg in (name, None) for each in call.keywords):
        return
    end = source.span(call)[1] - 1
    last = max((source.span(each)[1] for each in _arguments(call)), default=end)
    has_comma = "," in re.sub("#.*", "", source.text[last:end])
    separator = "" if not _arguments(call) else " " if has_comma else ", "
    source.splice(end, end + 1, f"{separator}{name}={value})")


def rename_keyword(source: Source, keyword: ast.keyword, name: str) -> None:
    start = source.span(keyword)[0]
    source.splice(start, start + len(re.split(r"\W", source.text[start:], maxsplit=1)[0]), name)


def drop_keyword(source: Source, keyword: ast.keyword) -> None:
    start, end = source.span(keyword)
    if after := re.match(r"\s*, *", source.text[end:]):
        end += after.end()
    elif before := re.search(r", *\Z", source.text[:start]):
        start = max([before.start(), *(edit.end for edit in source.edits if edit.end <= start)])
    source.splice(start, end, "")


def _arguments(call: ast.Call) -> list[ast.expr | ast.keyword]:
    return [*call.args, *call.keywords]
