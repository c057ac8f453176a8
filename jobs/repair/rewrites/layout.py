"""How a file is laid out and read: indentation, the `__main__` guard, and text encodings."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from jobs.planning.facts import Plan
from jobs.repair.rewrites.keywords import add_keyword, calls_of
from jobs.repair.rewrites.patching import error_of, rewritten
from jobs.repair.rewrites.source import Source
from jobs.repair.situation import Situation
from projects.scan.code.parsing import try_parse

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)
_TEXT_READERS = ("pandas.read_csv", "pandas.read_table", "numpy.loadtxt", "numpy.genfromtxt", ".read_text")


def expand_tabs(situation: Situation) -> Iterator[Plan]:
    if error_of(situation).startswith("TabError"):
        yield from rewritten(situation, "Indented with spaces alone", untabify)


def untabify(source: Source) -> None:
    """As Python 2 read them: a tab reaches the next multiple of 8."""
    if isinstance(try_parse(source.text), SyntaxError) and source.module.body:
        in_strings = _lines_in_strings(source)
        for number, (start, line) in enumerate(zip(source.line_starts, source.lines, strict=True), 1):
            indent = line[: len(line) - len(line.lstrip(" \t"))]
            if "\t" in indent and number not in in_strings:
                source.splice(start, start + len(indent), indent.expandtabs(8))


def _lines_in_strings(source: Source) -> set[int]:
    strings = (node for node in source.nodes if isinstance(node, (ast.Constant, ast.JoinedStr)))
    return {line for node in strings for line in range(node.lineno + 1, (node.end_lineno or 0) + 1)}


def guard_main(situation: Situation) -> Iterator[Plan]:
    case = situation.case
    if situation.caused_by("multiprocessing_start") and "bootstrapping phase" in error_of(situation):
        scripts = [path for path in case.entry_files if path.endswith(".py") and path in case.files]
        unguarded = [path for path in scripts if not case.files[path].main_guard]
        yield from rewritten(
            situation, "Put the top-level code under a __main__ guard", add_guard, paths=unguarded
        )


def add_guard(source: Source) -> None:
    """Around what follows the last definition, if no definition needs a name that is set there."""
    body = source.module.body
    split = max((index + 1 for index, each in enumerate(body) if isinstance(each, _DEFINITIONS)), default=0)
    head, tail = body[:split], body[split:]
    needed = {name for each in head for name in _names(each, ast.Load) - _own_names(each)}
    if not tail or any(needed & _names(each, ast.Store) for each in tail):
        return
    indent, in_strings = "\t" if re.search(r"(?m)^\t", source.text) else "    ", _lines_in_strings(source)
    for number in range(tail[0].lineno, len(source.lines) + 1):
        if source.lines[number - 1].strip() and number not in in_strings:
            guard = f'if __name__ == "__main__":{source.newline}' if number == tail[0].lineno else ""
            source.splice(source.line_starts[number - 1], source.line_starts[number - 1], guard + indent)


def _names(node: ast.AST, context: type) -> set[str]:
    return {
        each.id for each in ast.walk(node) if isinstance(each, ast.Name) and isinstance(each.ctx, context)
    }


def _own_names(node: ast.AST) -> set[str]:
    shared = {name for each in ast.walk(node) if isinstance(each, ast.Global) for name in each.names}
    return (
        _names(node, ast.Store) | {each.arg for each in ast.walk(node) if isinstance(each, ast.arg)}
    ) - shared


def name_encoding(situation: Situation) -> Iterator[Plan]:
    error, at = error_of(situation), situation.case.at
    if (situation.case.python or "").startswith("2"):
        return
    if re.match(r"Unicode\w+Error: '(ascii|charmap|gbk|cp\d+)'", error):
        yield from rewritten(situation, "Opened text as UTF-8", partial(_add_encoding, encoding="utf-8"))
    elif at and (guess := _other_encoding(error)):
        yield from rewritten(
            situation,
            f"Opened text as {guess}",
            partial(_add_encoding, encoding=guess, reading=True),
            paths=[at.path],
            # A byte-order mark settles the encoding. Without one it is a guess.
            changes_science=guess == "cp1252",
        )


def _other_encoding(error: str) -> str | None:
    if "Unexpected UTF-8 BOM" in error:
        return "utf-8-sig"
    if re.search(r"'utf-8' codec can't decode byte 0xf[ef] in position 0:", error):
        return "utf-16"
    return "cp1252" if error.startswith("UnicodeDecodeError: 'utf-8'") else None


def _add_encoding(source: Source, encoding: str, reading: bool = False) -> None:
    for call in calls_of(source, ["open", "io.open", *_TEXT_READERS]):
        modes = [*call.args[1:2], *(each.value for each in call.keywords if each.arg == "mode")]
        mode = "".join(str(each.value) if isinstance(each, ast.Constant) else "b" for each in modes)
        if len(call.args) < 4 and not set(mode) & set("bwax" if reading else "b"):
            add_keyword(source, call, "encoding", f'"{encoding}"')
