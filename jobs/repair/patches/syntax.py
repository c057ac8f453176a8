"""Whether a change leaves Python that the target interpreter can read."""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import decode_source

from projects.scan.code.parsing import Parsed, parse
from projects.text import decode

Version = tuple[int, ...]

_INTRODUCED: dict[str, tuple[Version, str]] = {
    "Nonlocal": ((3, 0), "nonlocal"),
    "YieldFrom": ((3, 3), "yield from"),
    "AsyncFunctionDef": ((3, 5), "async def"),
    "JoinedStr": ((3, 6), "an f-string"),
    "AnnAssign": ((3, 6), "an annotated variable"),
    "NamedExpr": ((3, 8), "the := operator"),
    "Match": ((3, 10), "a match statement"),
    "TryStar": ((3, 11), "except*"),
    "TypeAlias": ((3, 12), "a type statement"),
}


@dataclass(frozen=True)
class Flaw:
    reason: str
    line: int
    in_every_python: bool = False


def new_flaw(before: bytes | None, after: bytes, python: str | None) -> Flaw | None:
    """What the change broke. A file that did not parse before may be ported in steps, but not made worse."""
    version = tuple(map(int, re.findall(r"\d+", python or "")[:2])) or sys.version_info[:2]
    flaw = _flaw(after, version)
    earlier = _flaw(before, version) if flaw and before else None
    if flaw is None or earlier is None:
        return flaw
    if not flaw.in_every_python:
        return None
    culprit = decode(after).split("\n")[flaw.line - 1 : flaw.line]
    inherited = earlier.in_every_python and set(culprit) <= set(decode(before or b"").split("\n"))
    return None if inherited else flaw


def _flaw(source: bytes, version: Version) -> Flaw | None:
    parsed = parse(decode(source) if (text := _declared_text(source)) is None else text)
    if parsed.error:
        return Flaw(*parsed.error, in_every_python=True)
    if text is None:
        return Flaw("it is not in the encoding that Python would read it in", 1)
    return next(_dialect_flaws(parsed, version), None)


def _declared_text(source: bytes) -> str | None:
    try:
        return decode_source(source)
    except (SyntaxError, UnicodeError, LookupError):
        return None


def _dialect_flaws(parsed: Parsed, version: Version) -> Iterator[Flaw]:
    if parsed.python2 and version >= (3,):
        yield Flaw(*parsed.python2)
    if parsed.async_name and version >= (3, 7):
        yield Flaw("`async` is a keyword", parsed.async_name)
    if parsed.newer and version < tuple(map(int, parsed.newer[0].split("."))):
        yield Flaw(f"it needs Python {parsed.newer[0]}", parsed.newer[1])
    nodes = list(ast.walk(parsed.module))
    prints = any(isinstance(node, ast.alias) and node.name == "print_function" for node in nodes)
    for node in nodes:
        if (feature := _feature(node, prints)) and version < feature[0]:
            since = ".".join(map(str, feature[0]))
            yield Flaw(f"{feature[1]} needs Python {since}", getattr(node, "lineno", 1))


def _feature(node: ast.AST, has_print_function: bool) -> tuple[Version, str] | None:
    match node:
        case ast.FunctionDef(args=ast.arguments(posonlyargs=[_, *_])):
            return (3, 8), "a positional-only parameter"
        case ast.FunctionDef(args=ast.arguments(kwonlyargs=[_, *_])):
            return (3, 0), "a keyword-only parameter"
        case ast.FunctionDef(returns=ast.expr()) | ast.arg(annotation=ast.expr()):
            return (3, 0), "an annotation"
        case ast.BinOp(op=ast.MatMult()):
            return (3, 5), "the @ operator"
        case ast.Call(func=ast.Name(id="print"), keywords=[_, *_]) if not has_print_function:
            return (3, 0), "print with keywords"
    return _INTRODUCED.get(type(node).__name__)
