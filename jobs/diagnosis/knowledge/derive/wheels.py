"""The modules of a wheel, outlined. Nothing is installed or run."""

import re
import threading
import zipfile
from dataclasses import dataclass, field
from fnmatch import translate
from functools import cache

from jobs.diagnosis.knowledge.api import Library
from jobs.diagnosis.knowledge.derive.index import RemoteFile, Wheel
from jobs.diagnosis.knowledge.derive.outline import Outline, read_outline

_MODULE_FILE = re.compile(r"(?:[^/]+\.data/(?:pure|plat)lib/)?([\w/]+)(?:\.[\w-]+)?\.(py|pyi|so|pyd)")
_TESTS = re.compile(r"\.(tests?|conftest|setup|benchmarks|test_\w+|\w+_test)(\.|$)")
# CPython 3.11 keeps the parser's recursion depth in state that all threads share.
_PARSING = threading.Lock()


@dataclass
class Module:
    is_package: bool = False
    outlines: list[Outline] = field(default_factory=list)
    """Its source, then its stub."""
    is_opaque: bool = False
    """Compiled, unread, or a stub alone: it may hold names that no outline shows."""


def matches(name: str, patterns: list[str]) -> bool:
    return bool(patterns and _compiled(tuple(patterns)).match(name))


@cache
def _compiled(patterns: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, patterns)))


@dataclass
class WheelReader:
    """Fetches and parses each distinct file once, however many releases hold it."""

    listings: dict[str, dict[str, tuple[int, int]]] = field(default_factory=dict)
    outlines: dict[tuple[int, int], Outline | None] = field(default_factory=dict)

    def modules(self, wheel: Wheel, library: Library) -> dict[str, Module]:
        listing = self.listings.get(wheel.filename)
        if listing is None or any(self._lacks(path, key, library) for path, key in listing.items()):
            listing = self.listings[wheel.filename] = self._fetch(wheel, library)
        modules: dict[str, Module] = {}
        # Beside a renamed folder, the folder of the public name only forwards to it.
        paths = [path for path in listing if _is_renamed(path, library)] or list(listing)
        paths = [path for path in paths if not matches(f"{wheel.filename}/{path}", library.stray)]
        for path in sorted(paths, key=lambda path: path.endswith(".pyi")):
            if name := _module_name(path, library):
                outline = self.outlines.get(listing[path]) if _is_read(path, library) else None
                _add(modules, name, path, outline)
        return modules

    def _lacks(self, path: str, key: tuple[int, int], library: Library) -> bool:
        return key not in self.outlines and _is_read(path, library)

    def _fetch(self, wheel: Wheel, library: Library) -> dict[str, tuple[int, int]]:
        with RemoteFile(wheel) as remote, zipfile.ZipFile(remote) as archive:
            files = [file for file in archive.infolist() if _MODULE_FILE.fullmatch(file.filename)]
            for file in sorted(files, key=lambda file: file.header_offset):
                key = (file.CRC, file.file_size)
                if self._lacks(file.filename, key, library):
                    source = archive.read(file)
                    with _PARSING:
                        if key not in self.outlines:
                            self.outlines[key] = read_outline(source)
        return {file.filename: (file.CRC, file.file_size) for file in files}


def _add(modules: dict[str, Module], name: str, path: str, outline: Outline | None) -> None:
    is_stub_alone = path.endswith(".pyi") and name not in modules
    module = modules.setdefault(name, Module())
    module.is_package |= "/__init__." in path
    module.is_opaque |= outline is None or is_stub_alone
    if outline:
        module.outlines.append(outline)
    while name := name.rpartition(".")[0]:
        modules.setdefault(name, Module()).is_package = True


def _is_renamed(path: str, library: Library) -> bool:
    return any(f"{folder}/" in path for folder in library.renamed)


def _is_read(path: str, library: Library) -> bool:
    name = _module_name(path, library)
    if not name or not path.endswith((".py", ".pyi")):
        return False
    return not matches(name, library.unread) and not is_test(name)


def is_test(name: str) -> bool:
    return bool(_TESTS.search(name))


def _module_name(path: str, library: Library) -> str | None:
    match = _MODULE_FILE.fullmatch(path)
    top, *rest = match[1].removesuffix("/__init__").split("/") if match else [""]
    top = library.renamed.get(top, top)
    return ".".join([top, *rest]) if top in library.modules else None
