"""A port from Python 2. Division, ordering and text can differ silently, so it is the last resort."""

import ast
import re
from collections.abc import Iterator
from functools import partial

from parso.python.tokenize import tokenize
from parso.utils import parse_version_string

from jobs.planning.facts import Plan
from jobs.repair.rewrites.apis import rewrites_in
from jobs.repair.rewrites.layout import untabify
from jobs.repair.rewrites.patching import Pass, error_of, rewritten
from jobs.repair.rewrites.source import Source
from jobs.repair.situation import Situation
from projects.scan.tree import folder_of, join

# Each is matched where a token starts, so never inside a string or a comment.
_OLD_SPELLINGS = {
    re.compile(r"<>"): "!=",
    re.compile(r"0+([1-7][0-7]*)[lL]?\b(?!\.)"): r"0o\1",
    re.compile(r"(0[xX][\da-fA-F]+|\d+)[lL]\b"): r"\1",
    re.compile(r"""[uU][rR](?=["'])"""): "r",
    re.compile(r"`([^`\n]+)`"): r"repr(\1)",
    re.compile(r"(except +(?:\([^)]*\)|[\w.]+)) *, *(?=\w+ *:)"): r"\1 as ",
}


def port_to_python3(situation: Situation) -> Iterator[Plan]:
    case, error = situation.case, error_of(situation)
    old_syntax = error.startswith(("SyntaxError", "TabError")) and any(
        file.python2 for file in case.files.values()
    )
    old_name = any(rule.answers(error) for rule in rewrites_in("python2"))
    if (old_syntax or old_name) and not (case.python or "").startswith("2"):
        yield from rewritten(
            situation, "Ported Python 2 code", *passes(set(case.scan.files)), changes_science=True
        )


def passes(files: set[str]) -> list[Pass]:
    tables = (rule.apply for rule in rewrites_in("python2"))
    return [
        untabify,
        _spellings,
        _statements,
        _index_division,
        partial(_sibling_imports, files=files),
        *tables,
    ]


def _spellings(source: Source) -> None:
    done = 0
    for token in tokenize(source.text, version_info=parse_version_string("3.8")):
        line, column = token.start_pos
        start = source.line_starts[min(line, len(source.line_starts)) - 1] + column
        for pattern, spelling in _OLD_SPELLINGS.items():
            if token.string and start >= done and (match := pattern.match(source.text, start)):
                source.splice(start, done := match.end(), match.expand(spelling))


def _statements(source: Source) -> None:
    for node in source.nodes:
        if isinstance(node, ast.Expr) and re.match(r"(print|exec)\b(?! *[(=.])", code := source.code(node)):
            source.replace(node, _as_call(code))
        elif isinstance(node, ast.Raise) and (
            old := re.fullmatch(r"(?s)(raise +[\w.]+) *, *(.+)", source.code(node))
        ):
            source.replace(node, f"{old[1]}({old[2]})")


def _as_call(statement: str) -> str:
    name = "exec" if statement.startswith("exec") else "print"
    values, options = statement.removeprefix(name).strip(), []
    if target := re.match(r">> *([^,]+),? *", values):
        values, options = values[target.end() :], [f"file={target[1]}"]
    if values.endswith(","):
        values, options = values[:-1], ['end=" "', *options]
    return f"{name}({', '.join(filter(None, [values, *options]))})"


def _index_division(source: Source) -> None:
    """Only an index is known to be a whole number: one in brackets or `range`, or a variable used there."""
    indexes = [node.slice for node in source.nodes if isinstance(node, ast.Subscript)]
    indexes += [
        each
        for call in source.calls
        if source.resolve(call.func) in ("range", "xrange")
        for each in call.args
    ]
    terms = [term for index in indexes for term in _terms(index)]
    names = {term.id for term in terms if isinstance(term, ast.Name)}
    for node in source.nodes:
        if isinstance(node, ast.Assign) and source.resolve(node.targets[0]) in names:
            terms += _terms(node.value)
    for term in terms:
        if isinstance(term, ast.BinOp) and isinstance(term.op, ast.Div):
            slash = source.text.index("/", source.span(term.left)[1])
            source.splice(slash, slash + 1, "//")


def _terms(node: ast.AST) -> list[ast.AST]:
    """The arithmetic that gives its value, without looking into calls."""
    is_open = isinstance(node, (ast.BinOp, ast.UnaryOp, ast.Slice, ast.Tuple))
    return [node, *(term for child in ast.iter_child_nodes(node) if is_open for term in _terms(child))]


def _sibling_imports(source: Source, files: set[str]) -> None:
    """In a package, Python 2 looked beside the module first."""
    folder = folder_of(source.path)
    if folder == "." or f"{folder}/__init__.py" not in files or "__main__" in source.text:
        return

    def beside(module: str) -> bool:
        path = join(folder, module.partition(".")[0])
        return bool({f"{path}.py", f"{path}/__init__.py"} & (files - {source.path}))

    for node in source.nodes:
        match node:
            case ast.ImportFrom(module=str(module), level=0) if beside(module):
                source.replace(node, re.sub(r"^from\s+", "from .", source.code(node)))
            case ast.Import(names=names) if all(beside(each.name) and "." not in each.name for each in names):
                source.replace(node, f"from . {source.code(node)}")
