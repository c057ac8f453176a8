"""Folders that the code writes into and never creates. Git keeps no empty folder."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from jobs.planning.entries import SHELL_SUFFIXES
from jobs.planning.facts import Arrangement, Plan
from jobs.repair.situation import Situation
from jobs.repair.start.reading import arranged, code_of, has_word, place_of
from projects.scan.facts import SourceFile
from projects.scan.tree import Tree, folder_of

_SHELL_OUTPUT = re.compile(r"""#.*|(?:\btee(?: -a)?\s|>)\s*["']?([\w./-]+)/""")
_CHANGES_FOLDER = re.compile(r"\bchdir\(|^[^#\n]*\b(?:cd|pushd) ", re.MULTILINE)
_MAKING = re.compile(r"(?i)(?:mkdir|make_?dirs?|copytree)\w*\b(.*)")
_LOOKING = re.compile(r"(?:exists|isdir|is_dir)\(.*")


def create_output_folder(situation: Situation) -> Iterator[Plan]:
    cause = situation.caused_by("output_directory_missing")
    if cause and (folder := cause.remedy.folder or place_of(situation, cause.remedy.path)):
        yield from _created(situation, [folder])


def foresee_output_folders(situation: Situation) -> Iterator[Plan]:
    if not (step := situation.step):
        return
    everything = "\n".join(code_of(situation, *situation.plan.prepare, step).values())
    if _CHANGES_FOLDER.search(everything):
        return
    written = []
    for path, text in code_of(situation, step).items():
        if path.endswith(SHELL_SUFFIXES):
            written += _SHELL_OUTPUT.findall(text)
        elif file := situation.case.scan.files.get(path):
            written += [*_written_folders(file, text), *_output_options(file, step.argv, everything)]
    places = (place_of(situation, folder) for folder in written if not _sees_to_it(folder, everything))
    yield from _created(situation, sorted(set(filter(None, places))))


def _created(situation: Situation, folders: list[str]) -> list[Plan]:
    tree, made = Tree(situation.case.tree), [each.path for each in situation.plan.arrangements]
    absent = [
        folder
        for folder in folders
        if folder not in made
        and folder not in tree.folders
        and not any(str(each) in tree for each in PurePosixPath(folder, "_").parents)
    ]
    summary = f"Created {', '.join(f'{folder}/' for folder in absent)} for the code to write into."
    return arranged(situation, summary, [Arrangement(kind="folder", path=folder) for folder in absent])


def _written_folders(file: SourceFile, text: str) -> Iterator[str]:
    """The scan gives a file's path or, for a template, its folder. Only the source tells which."""
    for path in file.writes:
        name = re.escape(posixpath.basename(path))
        is_folder = re.search(rf"""["'/]{name}/|join\([^()]*["'/]{name}["']\s*,""", text)
        yield path if is_folder else folder_of(path)


def _output_options(file: SourceFile, argv: list[str], code: str) -> Iterator[str]:
    """The defaults of options such as `--save_dir`."""
    for argument in file.arguments:
        name = max(argument.flags, key=len).lstrip("-").replace("-", "_")
        given = any(word.partition("=")[0] in argument.flags for word in argv)
        is_output = has_word(name, "output") and name.endswith(("dir", "folder")) and f".{name}" in code
        if is_output and not given and re.fullmatch(r"(?!None$)[\w./-]+", argument.default or ""):
            yield argument.default or ""


def _sees_to_it(folder: str, code: str) -> bool:
    """The code may make the folder or ask whether it is there, and an early one could then upset it."""
    names = [name for name in folder.split("/") if name.strip(".")]
    making = _MAKING.findall(code)
    if any(not re.match(r"""\(["'][\w./-]+["']\s*[,)]| [\w./ -]+$""", rest) for rest in making):
        return True
    return any(name in line for line in [*making, *_LOOKING.findall(code)] for name in names)
