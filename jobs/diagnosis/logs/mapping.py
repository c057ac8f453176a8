"""Where the frames of a log lie: in the repository, an installed package or the standard library."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from jobs.diagnosis.facts import Frame
from projects.scan.imports import is_standard
from projects.scan.tree import Tree, is_inside

_INSTALLED = re.compile(
    r"(?:.*/)?(?:site|dist)-packages/(?:[^/]+\.egg/)?(.+)|build/bdist[^/]+/egg/(.+)", re.I
)
_STANDARD = re.compile(
    r"(?:.*/)?(?:lib(?:64)?/(?:python|pypy)[\d.]+t?|(?:[^/]*(?:python|conda|forge)[^/]*|envs/[^/]+|x64)/lib)/(.+)",
    re.I,
)
_FROZEN = re.compile(r"<frozen ([\w.]+)>")
_COMPILED = re.compile(r"(\w+/[\w/]+)\.(?:pyx|pxi|pxd)")
_FOREIGN_BUILD = re.compile(r"/(?:pip-(?:install|build|download|wheel)-|easy_install-|sdists-v\d)")
_PACKAGING = ("setup.py", "setup.cfg", "pyproject.toml")


class Mapper:
    def __init__(self, root: Path, frames: Iterable[Frame]) -> None:
        self._tree = Tree(root)
        self._sources: dict[str, list[str]] = {}
        paths = {_normal(frame.path) for frame in frames}
        self._roots = Counter(
            prefix
            for path in paths
            if not is_inside(path) and not _library(path)
            for file in self._namesakes(path)
            if (prefix := _root_of(path, file)) is not None
        )
        """How many of the log's files each folder of the other machine would explain as the root."""

    def placed(self, frame: Frame) -> Frame:
        path = _normal(frame.path)
        if library := _library(path):
            inner, standard = library
            file = None if standard else self._installed_copy(inner, frame)
            module = re.sub(r"(?:/__init__)?\.(?:py\w?|pxi|pxd)$", "", inner).replace("/", ".")
            return frame.model_copy(update={"module": module, "standard": standard, "file": file})
        file = None if _FOREIGN_BUILD.search(path) else self._own_file(path, frame)
        compiled = None if file else _COMPILED.fullmatch(path)
        return frame.model_copy(update={"file": file, "module": compiled and compiled[1].replace("/", ".")})

    def _namesakes(self, path: str) -> list[str]:
        return self._tree.by_name.get(posixpath.basename(path).lower(), [])

    def _own_file(self, path: str, frame: Frame) -> str | None:
        def merit(file: str) -> tuple[int, int, bool, bool]:
            votes = self._roots[_root_of(path, file) or ""]
            return votes, _shared_parts(path, file), self._has_code(file, frame), path.endswith(file)

        fitting = [file for file in self._namesakes(path) if self._fits(path, file, frame)]
        if is_inside(path):
            # The program may have been started in any folder.
            fitting = [file for file in fitting if self._has_code(file, frame)] or fitting
        return max(fitting, key=merit, default=None)

    def _fits(self, path: str, file: str, frame: Frame) -> bool:
        if self._has_code(file, frame):
            return True
        if is_inside(path) or path.startswith("../"):
            return _root_of(path, file) is not None or _root_of(file, path.lstrip("./")) is not None
        root = _root_of(path, file)
        if root is None:
            return False
        # Of roots that explain as much, the outermost holds the others.
        rivals = (
            other for other, votes in self._roots.items() if other != root and votes >= self._roots[root]
        )
        return "/" in file or not any(
            self._roots[other] > self._roots[root] or root.startswith(other) for other in rivals
        )

    def _installed_copy(self, inner: str, frame: Frame) -> str | None:
        """The repository's file, if the package is the project itself and not just one of the same name."""
        for file in self._namesakes(inner):
            folder = _root_of(file, inner)
            if folder is None or "/" not in inner:
                continue
            packaged = any(folder.removesuffix("src/") + name in self._tree for name in _PACKAGING)
            if packaged and frame.code and frame.code in map(str.strip, self._source(file)):
                return file
        return None

    def _has_code(self, file: str, frame: Frame) -> bool:
        if not frame.code or not frame.line:
            return False
        return any(text.strip() == frame.code for text in self._source(file)[frame.line - 1 : frame.line])

    def _source(self, file: str) -> list[str]:
        if file not in self._sources:
            self._sources[file] = self._tree.text(file).split("\n")
        return self._sources[file]


def _normal(path: str) -> str:
    return re.sub(r"\.pyc$", ".py", posixpath.normpath(path.replace("\\", "/")))


def _library(path: str) -> tuple[str, bool] | None:
    """The path below the folder of libraries, and whether that is the standard library's."""
    if installed := _INSTALLED.match(path):
        return installed[1] or installed[2], False
    standard = _FROZEN.match(path) or _STANDARD.match(path)
    return (standard[1], True) if standard and is_standard(re.split("[/.]", standard[1])[0]) else None


def _root_of(path: str, tail: str) -> str | None:
    """What is left of `path` without `tail`, if it ends with it."""
    return path[: -len(tail)].lower() if f"/{path}".lower().endswith(f"/{tail}".lower()) else None


def _shared_parts(path: str, file: str) -> int:
    backwards = [each.lower().split("/")[::-1] for each in (path, file)]
    return len(posixpath.commonprefix(backwards))
