"""From passes over the source to a repair with a diff."""

import json
import re
from collections.abc import Callable, Iterable, Iterator

from jobs.diagnosis.case import Case
from jobs.planning.facts import Plan, Repair
from jobs.repair.patches.diffs import make_diff
from jobs.repair.rewrites.source import Source, edited
from jobs.repair.situation import Situation
from projects.scan.code.notebooks import code_of
from projects.scan.tree import Tree
from projects.text import detect_encoding

Pass = Callable[[Source], None]

_SETTINGS = (".json", ".yaml", ".yml", ".ini", ".cfg", ".toml", ".sh")
_LARGEST_SETTINGS = 100_000
_MOST_NAMED = 3


def error_of(situation: Situation) -> str:
    """The fault that is being repaired, as Python prints it."""
    fault = situation.case.fault
    return f"{fault.type}: {fault.message}" if fault else ""


def running_code(case: Case) -> list[str]:
    """What the entry points import, and what the traceback passes through."""
    frames = [frame.file for frame in case.fault.frames if frame.file] if case.fault else []
    return [path for path in dict.fromkeys([*case.files, *frames]) if path in case.scan.files]


def settings_files(case: Case) -> list[str]:
    sizes = Tree(case.tree).sizes
    return [
        path for path, size in sizes.items() if path.lower().endswith(_SETTINGS) and size < _LARGEST_SETTINGS
    ]


def rewritten(
    situation: Situation,
    summary: str,
    *passes: Pass,
    paths: Iterable[str] | None = None,
    changes_science: bool = False,
) -> Iterator[Plan]:
    """The plan with the passes applied in turn, by default to the code that runs. Nothing if none bites."""
    diffs = {}
    for path in running_code(situation.case) if paths is None else paths:
        before = (situation.case.tree / path).read_bytes()
        if (after := rewrite(path, before, *passes)) != before:
            diffs[path] = make_diff(path, before, after)
    if diffs:
        where = ", ".join(diffs) if len(diffs) <= _MOST_NAMED else f"{len(diffs)} files"
        yield situation.plan.repaired(
            Repair(
                stage="source",
                summary=f"{summary} in {where}.",
                changes_science=changes_science,
                diff=b"".join(diffs.values()),
            )
        )


def rewrite(path: str, raw: bytes, *passes: Pass) -> bytes:
    # Latin-1 gives every byte back, whatever the file's real encoding.
    encoding = detect_encoding(raw).replace("cp1252", "latin-1")
    try:
        text = before = raw.decode(encoding)
        for each in passes:
            text = (_in_notebook if path.lower().endswith(".ipynb") else _in_text)(path, text, each)
        return raw if text == before else text.encode(encoding)
    except (ValueError, RecursionError):
        return raw


def _in_text(path: str, text: str, apply: Pass) -> str:
    apply(source := Source(path, text))
    return edited(text, source.finished())


def _in_notebook(path: str, text: str, apply: Pass) -> str:
    """The code cells are edited as one text, since they share their imports."""
    readable, notebook = code_of(text), json.loads(text)
    cells = [cell for cell in notebook.get("cells", []) if cell["cell_type"] == "code"]
    codes = ["".join(cell.get("source", "")).rstrip("\n") for cell in cells]
    apply(source := Source(path, "\n".join(codes), readable))
    if not (edits := source.finished()):
        return text
    start = 0
    for cell, code in zip(cells, codes, strict=True):
        if (after := edited(source.text, edits, start, start + len(code))) != code:
            cell["source"] = after.splitlines(keepends=True)
        start += len(code) + 1
    indent = re.match(r"\{\r?\n([ \t]*)", text)
    dumped = json.dumps(notebook, indent=indent[1] if indent else None, ensure_ascii=text.isascii())
    return dumped.replace("\n", "\r\n" if "\r\n" in text else "\n") + text[len(text.rstrip()) :]
