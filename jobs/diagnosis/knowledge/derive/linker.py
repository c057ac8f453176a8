"""Follows imports, star imports and base classes among the modules of one release."""

from dataclasses import dataclass, field

from jobs.diagnosis.knowledge.derive.outline import Binding, Class, Function, Reference
from jobs.diagnosis.knowledge.derive.wheels import Module, matches

_PLAIN_BASES = {"object", "ABC", "Generic", "Protocol"}
_LONGEST_CHAIN = 12


@dataclass
class Namespace:
    bindings: dict[str, tuple[str, Binding]] = field(default_factory=dict)
    """Each name with the module whose statement binds it."""
    is_open: bool = False
    """It may hold any other name as well."""


@dataclass(frozen=True)
class Definition:
    module: str
    name: str
    value: Function | Class = field(compare=False)


class Linker:
    def __init__(self, modules: dict[str, Module], tabled: list[str]) -> None:
        self._modules = modules
        self._tabled = tabled
        self._namespaces: dict[str, Namespace] = {}
        self._lineages: dict[Definition, tuple[list[Definition], bool]] = {}

    def namespace(self, name: str) -> Namespace:
        if name not in self._modules:
            return Namespace(is_open=True)
        if name not in self._namespaces:
            # Stays open while it is filled, for the sake of circular star imports.
            space = self._namespaces[name] = Namespace(is_open=True)
            space.is_open = self._fill(space, name)
        return self._namespaces[name]

    def _fill(self, space: Namespace, name: str) -> bool:
        module = self._modules[name]
        is_open = module.is_opaque
        for outline in module.outlines:
            is_open |= (outline.is_dynamic or outline.redirects) and not matches(name, self._tabled)
            for star in outline.stars:
                is_open |= self._import_all(space, self.absolute(name, star))
        for outline in reversed(module.outlines):
            space.bindings |= {key: (name, value) for key, value in outline.names.items()}
        return is_open

    def _import_all(self, space: Namespace, source: str) -> bool:
        """Returns whether further, unknown names came too. A computed `__all__` counts as everything."""
        theirs = self.namespace(source)
        outlines = self._modules[source].outlines if source in self._modules else []
        listed = {name for outline in outlines for name in outline.exported}
        is_exact = bool(outlines) and outlines[0].exports_are_literal
        names = listed if is_exact else listed | {name for name in theirs.bindings if name[0] != "_"}
        space.bindings |= {name: theirs.bindings.get(name, (source, None)) for name in names}
        return theirs.is_open and not is_exact

    def absolute(self, module: str, path: str) -> str:
        rest = path.lstrip(".")
        level = len(path) - len(rest)
        if not level:
            return path
        parts = module.split(".")
        kept = len(parts) - level + self._modules[module].is_package
        return ".".join([*parts[:kept], *filter(None, [rest])])

    def attribute(self, module: str, name: str, depth: int = 0) -> Definition | str | None:
        """A function or class, the name of a module, or None if it is neither or can't be followed."""
        home, value = self.namespace(module).bindings.get(name, (module, None))
        found: Definition | str | None = None
        if isinstance(value, Function | Class):
            return Definition(home, name, value)
        if isinstance(value, Reference) and depth < _LONGEST_CHAIN:
            if not value.is_import:
                found = self._follow(home, value.path.split("."), depth + 1)
            elif (path := self.absolute(home, value.path)) != f"{module}.{name}":
                found = self._imported(path, depth + 1)
        return found or (f"{module}.{name}" if f"{module}.{name}" in self._modules else None)

    def _imported(self, path: str, depth: int) -> Definition | str | None:
        module, _, name = path.rpartition(".")
        if module:
            return self.attribute(module, name, depth)
        return path if path in self._modules else None

    def _follow(self, module: str, names: list[str], depth: int) -> Definition | str | None:
        found: Definition | str | None = module
        for name in names:
            found = self.attribute(found, name, depth) if isinstance(found, str) else None
        return found

    def lineage(self, definition: Definition) -> tuple[list[Definition], bool]:
        """The class and its ancestors, and whether it may have members that none of them shows."""
        if definition not in self._lineages:
            self._lineages[definition] = ([definition], True)
            self._lineages[definition] = self._trace(definition)
        return self._lineages[definition]

    def _trace(self, definition: Definition) -> tuple[list[Definition], bool]:
        assert isinstance(definition.value, Class)
        is_tabled = matches(f"{definition.module}.{definition.name}", self._tabled)
        module = self._modules[definition.module]
        is_stub = module.is_opaque or module.outlines[0].names.get(definition.name) is not definition.value
        is_open = is_stub or (definition.value.is_dynamic and not is_tabled)
        classes = [definition]
        for base in definition.value.bases:
            found = self._follow(definition.module, base.split("."), 0)
            if isinstance(found, Definition) and isinstance(found.value, Class):
                ancestors, unsure = self.lineage(found)
                classes = [known for known in classes if known not in ancestors] + ancestors
                is_open |= unsure
            else:
                is_open |= base.rpartition(".")[2] not in _PLAIN_BASES
        return classes, is_open
