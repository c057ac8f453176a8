"""Where each import leads: to the project's own code, the standard library or a third party."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from projects.scan.distributions import distribution_for
from projects.scan.facts import Import, Scan, SourceFile
from projects.scan.knowledge import names
from projects.scan.tree import Tree, evidence, folder_of, join

_MODULE_SUFFIXES = (".py", ".pyx", ".so", ".pyd")


def is_standard(module: str) -> bool:
    """In the standard library of some Python, 2.7 included."""
    top = module.partition(".")[0]
    lists = (sys.stdlib_module_names, names("python.only_in_2"), names("python.in_some_3"))
    return any(top in modules for modules in lists)


def reachable(scan: Scan, paths: Iterable[str]) -> list[str]:
    """The given files and the own modules that they import, transitively, nearest first."""
    found = list(dict.fromkeys(paths))
    seen = set(found)
    for path in found:
        for each in scan.files[path].imports if path in scan.files else ():
            for file in _files_run_by(each):
                if file not in seen and (file in scan.files or file == each.file):
                    seen.add(file)
                    found.append(file)
    return found


def _files_run_by(each: Import) -> Iterator[str]:
    """The module, the packages above it, and the imported names that may be modules."""
    if each.root is None:
        return
    folder = each.root
    for part in each.module.split("."):
        folder = join(folder, part)
        yield f"{folder}/__init__.py"
    if each.file:
        yield each.file
    for name in each.names:
        yield join(folder, f"{name}.py")
        yield join(folder, f"{name}/__init__.py")


def resolve(tree: Tree, files: dict[str, SourceFile]) -> dict[str, SourceFile]:
    modules = _Modules(tree, files)
    return {path: _resolved(path, source, modules) for path, source in files.items()}


def _resolved(path: str, source: SourceFile, modules: "_Modules") -> SourceFile:
    imports = [modules.resolve(each, path, source) for each in source.imports]
    own = {each.module.partition(".")[0] for each in imports if each.origin == "own"}
    uses = {name: line for name, line in source.uses.items() if name.partition(".")[0] not in own}
    python2 = source.python2
    for each in imports:
        old = each.origin == "stdlib" and each.module in names("python.only_in_2")
        if old and not (python2 or each.optional or source.min_python):
            python2 = evidence(f"It imports {each.module}, which Python 3 does not have", path, each.line)
    return source.model_copy(update={"imports": imports, "uses": uses, "python2": python2})


class _Modules:
    def __init__(self, tree: Tree, files: dict[str, SourceFile]) -> None:
        self.files: dict[str, str | None] = {}
        """Each module's file, by its path without a suffix. A bare folder of modules has none."""
        for path in tree.sizes:
            if path.endswith(_MODULE_SUFFIXES):
                self._add(path)
        self.roots_of = defaultdict(list)
        for module in self.files:
            self.roots_of[module.rpartition("/")[2]].append(folder_of(module))
        added = (root for source in files.values() for root in source.import_roots)
        self.shared_roots = list(dict.fromkeys([".", "src", *added]))

    def _add(self, path: str) -> None:
        folder, name = folder_of(path), path.rpartition("/")[2].partition(".")[0]
        if name == "__init__":
            self.files[folder] = path
        elif not self.files.get(join(folder, name)):
            self.files[join(folder, name)] = path
        while folder != ".":
            self.files.setdefault(folder, None)
            folder = folder_of(folder)

    def resolve(self, each: Import, path: str, source: SourceFile) -> Import:
        if each.module.startswith("."):
            return self._relative(each, path)
        top = each.module.partition(".")[0]
        standard = is_standard(top)
        if top in self.roots_of:
            taken = standard or distribution_for(each.module) is not None
            for root in self._roots(top, path, source, taken):
                if self._provides(root, each, path, taken):
                    return self._own(each, each.module, root)
        return each.model_copy(update={"origin": "stdlib"}) if standard else each

    def _roots(self, top: str, path: str, source: SourceFile, taken: bool) -> list[str]:
        """Folders that have a module `top`, likeliest first. A well-known name needs a good reason."""
        folder, having = folder_of(path), self.roots_of[top]
        sees_siblings = not self._is_package(folder) or source.main_guard or source.python2 or not taken
        above = [str(parent) for parent in PurePosixPath(folder).parents]
        near = [*([folder] if sees_siblings else []), *source.import_roots, *self.shared_roots]
        near += [root for root in above if not (taken and self._is_package(root))]
        return [root for root in near if root in having] + ([] if taken else having)

    def _provides(self, root: str, each: Import, importer: str, taken: bool) -> bool:
        base = join(root, each.module.replace(".", "/"))
        if file := self.files.get(base):
            return file != importer
        if any(f"{base}/{name}" in self.files for name in each.names):
            return True
        # A package whose submodule is generated or missing is still the project's own.
        top = join(root, each.module.partition(".")[0])
        return not taken and (base in self.files or self._is_package(top))

    def _is_package(self, folder: str) -> bool:
        return (self.files.get(folder) or "").endswith("__init__.py")

    def _relative(self, each: Import, path: str) -> Import:
        rest = each.module.lstrip(".")
        package = path
        for _ in range(len(each.module) - len(rest)):
            package = folder_of(package)
        root = folder_of(package)
        while root != "." and self._is_package(root):
            root = folder_of(root)
        parts = [*PurePosixPath(package).relative_to(root).parts, *filter(None, [rest])]
        return self._own(each, ".".join(parts), root)

    def _own(self, each: Import, module: str, root: str) -> Import:
        file = self.files.get(join(root, module.replace(".", "/")))
        return each.model_copy(update={"module": module, "origin": "own", "file": file, "root": root})
