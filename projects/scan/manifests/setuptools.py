"""setup.py, read and never run, and setup.cfg."""

import ast
import configparser

from projects.data import Location
from projects.scan.code.arguments import literal
from projects.scan.code.parsing import parse
from projects.scan.code.paths import last_name
from projects.scan.configs import line_of
from projects.scan.manifests.collector import Collector
from projects.scan.manifests.requirements import logical_lines, read_line
from projects.scan.tree import Tree


def read_setup_py(tree: Tree, path: str, into: Collector) -> None:
    module = parse(tree.text(path)).module
    assigned: dict[str, ast.expr] = {}
    options: dict[str | None, ast.expr] = {}
    for node in ast.walk(module):
        if isinstance(node, ast.Assign):
            assigned.setdefault(last_name(node.targets[0]), node.value)
        elif isinstance(node, ast.Call) and last_name(node.func) in ("setup", "dict"):
            options |= {keyword.arg: keyword.value for keyword in node.keywords}
        elif isinstance(node, ast.Dict):
            options |= dict(zip(map(literal, node.keys), node.values, strict=True))
    if python := options.get("python_requires"):
        for piece in _pieces(python, assigned):
            at = Location(path=path, line=piece.lineno)
            into.set_python(literal(piece) or "unknown", at, f"python_requires={ast.unparse(piece)}")
    for piece in _pieces(options["install_requires"], assigned) if "install_requires" in options else []:
        at = Location(path=path, line=piece.lineno)
        if (text := literal(piece)) is None:
            into.skip(f"Known only when setup.py runs: {ast.unparse(piece)}", at)
        for _, line in logical_lines(text or ""):
            into.add(line, at)


def _pieces(node: ast.expr, assigned: dict[str, ast.expr]) -> list[ast.expr]:
    """The items of a list, through names and `+`. Each name is followed once."""
    match node:
        case ast.Name() if node.id in assigned:
            return _pieces(assigned.pop(node.id), assigned)
        case ast.List() | ast.Tuple() | ast.Set():
            return [piece for item in node.elts for piece in _pieces(item, assigned)]
        case ast.BinOp(
            op=ast.Add(), left=ast.List() | ast.Name() | ast.BinOp(), right=ast.List() | ast.Name()
        ):
            return _pieces(node.left, assigned) + _pieces(node.right, assigned)
    return [node]


def read_setup_cfg(tree: Tree, path: str, into: Collector) -> None:
    text = tree.text(path)
    config = configparser.ConfigParser(interpolation=None, strict=False)
    config.read_string(text)
    if python := config.get("options", "python_requires", fallback=""):
        at = Location(path=path, line=line_of("python_requires", text))
        into.set_python(python, at, f"python_requires = {python}")
    for _, line in logical_lines(config.get("options", "install_requires", fallback="")):
        at = Location(path=path, line=line_of(line, text))
        read_line(tree, f"-r {line[5:]}" if line.startswith("file:") else line, at, into, set())
