"""The seven gates. All pass before a byte is written."""

import re
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from parso.grammar import load_grammar

from jobs.repair.patches.facts import Gate, Report
from projects.sources.git import complaint, git, split_paths

ALLOWED_SUFFIXES = frozenset(
    [
        ".py",
        ".pyi",
        ".pyx",
        ".pxd",
        ".ipynb",
        ".txt",
        ".md",
        ".rst",
        ".cfg",
        ".ini",
        ".toml",
        ".yaml",
        ".yml",
        ".json",
        ".sh",
        ".in",
    ]
)
_SPECIAL = re.compile(
    rb"^(GIT binary patch|Binary files |(new|old|deleted)( file)? mode 1[26]0000|index \S+ 1[26]0000)", re.M
)


@dataclass
class Trial:
    root: Path
    diff: bytes
    python: str | None
    scratch: Path
    paths: list[str] = field(default_factory=list)


def check_patch(root: Path, diff: bytes, python: str | None = None) -> Report:
    return rehearse(root, diff, python)[0]


def rehearse(root: Path, diff: bytes, python: str | None) -> tuple[Report, dict[str, bytes | None]]:
    """The report and, if it is good, what each file would hold afterwards."""
    with tempfile.TemporaryDirectory() as scratch:
        trial, gates, problem = Trial(root, diff, python, Path(scratch)), [], None
        for number, (title, gate) in enumerate(GATES, 1):
            if problem:
                gates.append(Gate(number=number, title=title, status="not_reached"))
                continue
            problem = gate(trial)
            gates.append(
                Gate(
                    number=number, title=title, status="failed" if problem else "passed", detail=problem or ""
                )
            )
        after = {} if problem else {path: content_of(trial.scratch / path) for path in trial.paths}
    return Report(gates=gates, files=trial.paths), after


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _inside(trial: Trial) -> str | None:
    for direction in ([], ["-R"]):
        listed = git("apply", "--numstat", "-z", *direction, cwd=trial.scratch, stdin=trial.diff)
        if not listed.ok:
            return f"It is not a unified diff: {complaint(listed)}"
        trial.paths += [
            path for row in split_paths(listed.stdout) if (path := row.split("\t", 2)[-1]) not in trial.paths
        ]
    outside = (
        path for path in trial.paths if PureWindowsPath(path).anchor or ".." in PureWindowsPath(path).parts
    )
    return next((f"{path} lies outside the project." for path in outside), None)


def _not_internal(trial: Trial) -> str | None:
    internal = (
        path for path in trial.paths if {".git", ".runfix"} & set(PureWindowsPath(path.lower()).parts)
    )
    return next((f"{path} belongs to git or RunFix." for path in internal), None)


def _allowed_type(trial: Trial) -> str | None:
    other = (path for path in trial.paths if PurePosixPath(path).suffix.lower() not in ALLOWED_SUFFIXES)
    return next((f"{path} is not a type of file that may be patched." for path in other), None)


def _no_symlink(trial: Trial) -> str | None:
    segments = (part for path in map(Path, trial.paths) for part in [path, *path.parents[:-1]])
    return next(
        (f"{part.as_posix()} is a symbolic link." for part in segments if (trial.root / part).is_symlink()),
        None,
    )


def _text_only(trial: Trial) -> str | None:
    return (
        "It changes a binary file, a submodule or a symbolic link." if _SPECIAL.search(trial.diff) else None
    )


def _applies(trial: Trial) -> str | None:
    for path in trial.paths:
        if (trial.root / path).is_file():
            (trial.scratch / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(trial.root / path, trial.scratch / path)
    done = git("apply", "--whitespace=nowarn", cwd=trial.scratch, stdin=trial.diff)
    return None if done.ok else f"It does not apply: {complaint(done)}"


def _parses(trial: Trial) -> str | None:
    grammar = load_grammar()
    for path in trial.paths:
        source = content_of(trial.scratch / path)
        if source and path.endswith(".py") and not (trial.python or "").startswith("2"):
            if errors := list(grammar.iter_errors(grammar.parse(source.decode("latin-1")))):
                return f"{path}:{errors[0].start_pos[0]} would not parse: {errors[0].message}"
    return None


GATES: list[tuple[str, Callable[[Trial], str | None]]] = [
    ("Paths are inside the project", _inside),
    ("Nothing under .git or .runfix", _not_internal),
    ("File types are allowed", _allowed_type),
    ("No path passes through a symbolic link", _no_symlink),
    ("Only text changes", _text_only),
    ("It applies", _applies),
    ("Changed Python parses", _parses),
]
