"""A syntax tree for any source: current Python, Python 2, a newer Python than ours, or broken."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from parso.grammar import load_grammar

from projects.scan.code.python2 import modernise

Finding = tuple[str, int]
"""A sentence and its line."""

_NEWER_PYTHONS = ("3.12", "3.13", "3.14")


@dataclass
class Parsed:
    module: ast.Module
    python2: Finding | None = None
    async_name: int | None = None
    newer: Finding | None = None
    """The first version whose grammar accepts the file, where ours does not."""
    error: Finding | None = None


def try_parse(text: str) -> ast.Module | SyntaxError:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except SyntaxError as error:
        return error
    except (ValueError, RecursionError, MemoryError) as error:
        return SyntaxError(str(error) or "the code is nested too deeply")


def parse(text: str) -> Parsed:
    first = try_parse(text)
    if isinstance(first, ast.Module):
        return Parsed(first)
    try:
        return _recover(text, first)
    except (RecursionError, NotImplementedError):
        return Parsed(ast.Module([], []), error=(first.msg, first.lineno or 1))


def _recover(text: str, error: SyntaxError) -> Parsed:
    line = error.lineno or 1
    modern = modernise(text.expandtabs(8))
    second = try_parse(modern.text)
    if isinstance(second, ast.Module):
        reason = modern.reason or (None if modern.async_name else (f"Python 3 says: {error.msg}", line))
        return Parsed(second, python2=reason, async_name=modern.async_name)
    salvaged = _salvage(modern.text)
    if version := _newer_python(text, error):
        return Parsed(salvaged, newer=(version, line))
    return Parsed(salvaged, python2=modern.reason, error=(second.msg, second.lineno or 1))


def _newer_python(text: str, error: SyntaxError) -> str | None:
    """parso is laxer than CPython, so it is believed only on a line that looks like new syntax."""
    lines = text.split("\n")
    line = lines[min(error.lineno or 1, len(lines)) - 1]
    if re.match(r"\s*(type \w+(\[.*\])? *= *\S|(async def|def|class) \w+\[)", line):
        return _NEWER_PYTHONS[0]
    if not re.search(r"""\b[rR]?[fFt][rR]?["']""", line):
        return None
    for version in _NEWER_PYTHONS:
        try:
            grammar = load_grammar(version=version)
        except NotImplementedError:
            return None
        if not any(_errors(grammar.parse(text))):
            return version
    return None


def _errors(node: Any) -> Iterator[bool]:
    yield node.type in ("error_node", "error_leaf")
    for child in getattr(node, "children", ()):
        yield from _errors(child)


def _salvage(text: str) -> ast.Module:
    """The statements of a broken file that parse on their own."""
    return ast.Module(list(_sound_statements(load_grammar().parse(text))), [])


def _sound_statements(node: Any) -> Iterator[ast.stmt]:
    for child in getattr(node, "children", ()):
        if child.type.endswith(("_stmt", "def", "decorated")):
            module = try_parse(child.get_code(include_prefix=False))
            if isinstance(module, ast.Module):
                yield from ast.increment_lineno(module, child.start_pos[0] - 1).body
                continue
        yield from _sound_statements(child)
