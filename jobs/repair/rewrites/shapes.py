"""Code matched by its shape. In a shape `$x` is any expression, and `*$rest` a call's remaining arguments.

In a replacement, `{numpy}` is that module under the name that the file has for it.
"""

import ast
import re
from collections.abc import Callable, Mapping
from functools import cache

from jobs.repair.rewrites.source import Source

_HOLE = "hole_"
_IGNORED = ("ctx", "kind", "type_comment")


def reshape(
    source: Source, shapes: Mapping[str, str], skip: Callable[[ast.AST], bool] = lambda _: False
) -> None:
    for node in source.nodes if shapes else []:
        for shape, replacement in shapes.items():
            found: dict[str, str] = {}
            if isinstance(node, (ast.expr, ast.stmt)) and _fits(source, _read(shape), node, found):
                if not skip(node):
                    source.replace(node, fill(source, replacement, found))
                break


def fill(source: Source, template: str, found: Mapping[str, str]) -> str:
    def value(match: re.Match[str]) -> str:
        if match["module"]:
            return source.name_for(match["module"])
        return (match["comma"] or "") + found[match["hole"]] if found[match["hole"]] else ""

    return re.sub(r"\{(?P<module>[\w.]+)\}|(?P<comma>, )?\*?\$(?P<hole>\w+)", value, template)


@cache
def _read(shape: str) -> ast.AST:
    statement = ast.parse(shape.replace("$", _HOLE)).body[0]
    return statement.value if isinstance(statement, ast.Expr) else statement


def _fits(source: Source, shape: object, node: object, found: dict[str, str]) -> bool:
    if isinstance(shape, ast.Name) and shape.id.startswith(_HOLE):
        if isinstance(node, ast.expr):
            found[shape.id.removeprefix(_HOLE)] = source.operand(node)
        return isinstance(node, ast.expr)
    if isinstance(shape, (ast.Name, ast.Attribute)) and (dotted := _dotted(shape)):
        return isinstance(node, (ast.Name, ast.Attribute)) and source.resolve(node) == dotted
    if type(shape) is not type(node):
        return False
    if isinstance(shape, ast.Call) and isinstance(node, ast.Call) and _is_open(shape):
        return _fits_open_call(source, shape, node, found)
    if isinstance(shape, list) and isinstance(node, list):
        return len(shape) == len(node) and all(
            _fits(source, a, b, found) for a, b in zip(shape, node, strict=True)
        )
    if isinstance(shape, ast.AST):
        fields = (name for name in shape._fields if name not in _IGNORED)
        return all(_fits(source, getattr(shape, name), getattr(node, name), found) for name in fields)
    return shape == node


@cache
def _dotted(shape: ast.expr) -> str | None:
    text = ast.unparse(shape)
    return text if re.fullmatch(r"[\w.]+", text) and _HOLE not in text else None


def _is_open(shape: ast.Call) -> bool:
    return bool(shape.args) and isinstance(shape.args[-1], ast.Starred)


def _fits_open_call(source: Source, shape: ast.Call, call: ast.Call, found: dict[str, str]) -> bool:
    """The named arguments must be there, and the rest is taken as it is."""
    *fixed, rest = shape.args
    given = {each.arg: each for each in call.keywords}
    named = [each.arg for each in shape.keywords]
    if not (
        _fits(source, shape.func, call.func, found)
        and _fits(source, fixed, call.args[: len(fixed)], found)
        and all(_fits(source, each, given.get(each.arg), found) for each in shape.keywords)
    ):
        return False
    others = [source.code(each) for each in call.args[len(fixed) :]]
    others += [source.code(each) for each in call.keywords if each.arg not in named]
    found[ast.unparse(rest).removeprefix(f"*{_HOLE}")] = ", ".join(others)
    return True
