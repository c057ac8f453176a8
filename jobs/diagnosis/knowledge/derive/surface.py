"""Everything that one release offers under each dotted path, with what is uncertain marked."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field

from jobs.diagnosis.knowledge.api import Library
from jobs.diagnosis.knowledge.derive.linker import Definition, Linker
from jobs.diagnosis.knowledge.derive.outline import Class, Function, Reference
from jobs.diagnosis.knowledge.derive.wheels import Module, is_test, matches

_DEEPEST_PATH = 5
# The members of a base with more heirs than this are recorded on the base alone.
_MOST_HEIRS = 16


@dataclass(slots=True)
class Scope:
    """The names of a module or class, or the parameters of a callable."""

    present: Collection[str]
    public: Collection[str]
    """Those worth recording: not what a module merely imports for its own use."""
    is_open: bool
    uncertain: tuple[Collection[str], ...] = ()
    hinted: tuple[Collection[str], ...] = ()
    """Words that can't undo a removal, but may have been generated before they were written out."""
    submodules: Collection[str] = ()
    lists_all_submodules: bool = False

    def has(self, name: str, is_module: bool = False) -> bool | None:
        """None where the source does not tell."""
        if name in self.present:
            return True
        if self.is_open and not (is_module and self.lists_all_submodules):
            return None
        return None if any(name in words for words in self.uncertain) else False


@dataclass
class Surface:
    names: dict[str, Scope] = field(default_factory=dict)
    parameters: dict[str, Scope] = field(default_factory=dict)


def read_surface(modules: dict[str, Module], library: Library) -> Surface:
    return _Walk(modules, library).run()


class _Walk:
    def __init__(self, modules: dict[str, Module], library: Library) -> None:
        self._modules = modules
        self._library = library
        self._linker = Linker(modules, library.tabled)
        self._surface = Surface()
        self._paths: dict[Definition, list[str]] = defaultdict(list)
        self._children: dict[str, set[str]] = defaultdict(set)
        for name in modules:
            parent, _, child = name.rpartition(".")
            self._children[parent].add(child)
        outlines = [outline for module in modules.values() for outline in module.outlines]
        self._patched = frozenset[str]().union(*(outline.patched for outline in outlines))
        self._strings = frozenset[str]().union(*(outline.strings for outline in outlines))
        self._generated = frozenset[str]().union(*(outline.generated for outline in outlines))

    def run(self) -> Surface:
        for top in self._library.modules:
            if top in self._modules:
                self._module(top, [top])
        classes = [found for found in self._paths if isinstance(found.value, Class)]
        heirs = Counter(base for found in classes for base in self._linker.lineage(found)[0])
        for found, paths in self._paths.items():
            shortest = min(path.count(".") for path in paths)
            for path in (path for path in paths if path.count(".") == shortest):
                if isinstance(found.value, Function):
                    self._surface.parameters[path] = _signature(found.value)
                elif not matches(path, self._library.hidden):
                    self._class(path, found, heirs)
        return self._surface

    def _module(self, path: str, trail: list[str]) -> None:
        name = trail[-1]
        if path.count(".") >= _DEEPEST_PATH or matches(path, self._library.hidden):
            return
        scope = self._surface.names[path] = self._module_scope(name)
        for child in scope.public:
            found = self._linker.attribute(name, child)
            if isinstance(found, Definition):
                self._paths[found].append(f"{path}.{child}")
            # `from .x import x` hides the submodule as an attribute, but it can still be imported from.
            inner = found if isinstance(found, str) else f"{name}.{child}"
            is_own = inner == f"{name}.{child}"
            wanted = is_own or len(trail) == 1 or "._" in inner
            if inner in self._modules and inner not in trail and child[0] != "_" and wanted:
                self._module(f"{path}.{child}", [*trail, inner])

    def _module_scope(self, name: str) -> Scope:
        module, space, children = self._modules[name], self._linker.namespace(name), self._children[name]
        public = {key for key in space.bindings if key[0] != "_" and self._is_offered(name, key)}
        public |= {child for child in children if not is_test(f".{child}") and not child.startswith("__")}
        redirects = any(outline.redirects for outline in module.outlines)
        return Scope(
            present=space.bindings.keys() | children,
            public=public,
            is_open=space.is_open,
            uncertain=(self._patched, *(outline.strings for outline in module.outlines)),
            submodules=children,
            lists_all_submodules=module.is_package and (not redirects or matches(name, self._library.tabled)),
        )

    def _is_offered(self, name: str, key: str) -> bool:
        module = self._modules[name]
        home, value = self._linker.namespace(name).bindings[key]
        if not (isinstance(value, Reference) and value.is_import):
            return home == name or module.is_package or name.count(".") == 1
        if any(key in outline.exported for outline in module.outlines):
            return True
        is_own = self._linker.absolute(home, value.path).partition(".")[0] in self._library.modules
        return is_own and self._modules[home].is_package

    def _class(self, path: str, found: Definition, heirs: Counter[Definition]) -> None:
        lineage, is_open = self._linker.lineage(found)
        members: dict[str, Function | None] = {}
        public: set[str] = set()
        for ancestor in reversed(lineage):
            assert isinstance(ancestor.value, Class)
            members |= ancestor.value.members
            if ancestor == found or heirs[ancestor] <= _MOST_HEIRS:
                public |= {name for name in ancestor.value.members if name[0] != "_"}
        outlines = [o for home in {a.module for a in lineage} for o in self._modules[home].outlines]
        assigned = (self._patched, *(outline.own_attributes for outline in outlines))
        mentioned = (self._generated, *(outline.strings for outline in outlines))
        # A class that calls `setattr` may be handed the names by any other file.
        hinted = (*mentioned, self._strings) if any(outline.generated for outline in outlines) else mentioned
        is_tabled = any(matches(f"{a.module}.{a.name}", self._library.tabled) for a in lineage)
        scope = Scope(
            members, public, is_open, assigned if is_tabled else assigned + mentioned, hinted=hinted
        )
        # A submodule of the same name keeps the path.
        self._surface.names.setdefault(path, scope)
        for name in public:
            if method := members[name]:
                self._surface.parameters[f"{path}.{name}"] = _signature(method)
        if constructor := _constructor([a.value for a in lineage if isinstance(a.value, Class)], is_open):
            self._surface.parameters[path] = constructor


def _signature(function: Function) -> Scope:
    return Scope(function.parameters, function.parameters, function.takes_any, (function.mentioned,))


def _constructor(lineage: list[Class], is_open: bool) -> Scope | None:
    for ancestor in lineage:
        if "__init__" in ancestor.members:
            function = ancestor.members["__init__"]
            # An unknown base may come first in the order of resolution.
            return _signature(function) if function and (ancestor is lineage[0] or not is_open) else None
        if ancestor.fields is not None:
            fields = {name for each in lineage for name in each.fields or ()}
            return Scope(fields, fields, is_open)
    return None
