"""Source files whose encoding Python can't know."""

import ast
import re
from collections.abc import Iterator

from jobs.planning.facts import Plan
from jobs.repair.rewrites.patching import error_of, rewritten, running_code
from jobs.repair.rewrites.source import Source
from jobs.repair.situation import Situation
from projects.text import detect_encoding

_UNDECLARED = re.compile(
    r"SyntaxError: .*(Non-UTF-8 code|Non-ASCII character|'utf-?8' codec|encoding declar)"
)
_CODING_LINE = re.compile(rb"(.*\n)?[ \t\f]*#.*coding[:=]")
_SHOWS_TEXT = re.compile(
    r"print|.*\.(std(out|err)\.write|debug|info|warn(ing)?|error|(set_|sup)?(title|[xyz]label)|legend|annotate)"
)
_TEXT_KEYWORDS = ("help", "description", "desc")


def declare_source_encoding(situation: Situation) -> Iterator[Plan]:
    case, error = situation.case, error_of(situation)
    if not _UNDECLARED.match(error):
        return
    default = "ascii" if "Non-ASCII" in error else "utf-8"
    raws = {path: (case.tree / path).read_bytes() for path in running_code(case) if path.endswith(".py")}
    encodings = {
        path: _likely_encoding(raw) for path, raw in raws.items() if _lacks_coding_line(raw, default)
    }
    # Bytes that read as UTF-8 are UTF-8. Any other encoding is a guess.
    harmless = all(
        encoding == "utf-8" or _only_shown(Source(path, raws[path].decode(encoding)))
        for path, encoding in encodings.items()
    )
    yield from rewritten(
        situation,
        f"Declared the source's encoding as {' and '.join(sorted(set(encodings.values())))}",
        lambda source: _add_coding_line(source, encodings[source.path]),
        paths=encodings,
        changes_science=not harmless,
    )


def _lacks_coding_line(raw: bytes, default: str) -> bool:
    unmarked = detect_encoding(raw) in ("utf-8", "cp1252")
    return unmarked and not _reads_as(raw, default) and not _CODING_LINE.match(raw)


def _reads_as(raw: bytes, encoding: str) -> bool:
    try:
        raw.decode(encoding)
    except UnicodeDecodeError:
        return False
    return True


def _likely_encoding(raw: bytes) -> str:
    """Accented letters mostly stand alone, and the bytes of Chinese come in pairs."""
    runs = re.findall(rb"[\x80-\xff]+", raw)
    paired = 2 * sum(len(run) > 1 for run in runs) > len(runs)
    candidates = ["utf-8", *(["gbk"] if paired else []), "cp1252"]
    return next((encoding for encoding in candidates if _reads_as(raw, encoding)), "latin-1")


def _only_shown(source: Source) -> bool:
    """No string that a wrong guess would garble is one that the code computes with."""
    strings = (
        node for node in source.nodes if isinstance(node, ast.Constant) and not str(node.value).isascii()
    )
    return bool(source.module.body) and all(_is_shown(source, node) for node in strings)


def _is_shown(source: Source, node: ast.AST) -> bool:
    match parent := source.parents[node]:
        case ast.Expr() | ast.Raise():
            return True
        case ast.keyword(arg=name):
            return name in _TEXT_KEYWORDS
        case ast.JoinedStr() | ast.Tuple() | ast.BinOp() | ast.Attribute(attr="format"):
            return _is_shown(source, parent)
        case ast.Call(func=ast.Attribute(attr="format")):
            return _is_shown(source, parent)
        case ast.Call(func=function):
            raised = isinstance(source.parents[parent], ast.Raise)
            return raised or bool(_SHOWS_TEXT.fullmatch(source.resolve(function)))
    return False


def _add_coding_line(source: Source, encoding: str) -> None:
    start = source.line_starts[1] if source.text.startswith("#!") and len(source.lines) > 1 else 0
    source.splice(start, start, f"# -*- coding: {encoding} -*-{source.newline}")
