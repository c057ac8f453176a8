"""What every reader of a manifest fills in."""

import re

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.utils import canonicalize_name

from projects.data import Evidence, Location
from projects.scan.facts import Declared
from projects.scan.tree import evidence


class Collector:
    def __init__(self) -> None:
        self.requirements: list[Declared] = []
        self.constraints: list[Declared] = []
        self.python: Declared | None = None
        self.indexes: list[Evidence] = []
        self.unread: list[Evidence] = []

    def add(self, line: str, at: Location, raw: str | None = None) -> None:
        """Take a PEP 508 line; `raw` is what the file had, if that was something else."""
        try:
            parsed = Requirement(line)
        except (InvalidRequirement, RecursionError):
            self.skip(raw or line, at)
            return
        declared = Declared(
            name=canonicalize_name(parsed.name),
            specifier=str(parsed.specifier),
            extras=sorted(parsed.extras),
            marker=str(parsed.marker) if parsed.marker else None,
            url=parsed.url,
            raw=raw or line,
            at=at,
        )
        if declared.name == "python":
            self.set_python(declared.specifier, at, declared.raw)
        else:
            self.requirements.append(declared)

    def set_python(self, specifier: str, at: Location, raw: str) -> None:
        """`==3.7` means any 3.7 to those who write it."""
        specifier = re.sub(r"^==\s*(\d+(\.\d+)?)$", r"==\1.*", specifier.strip())
        try:
            declared = Declared(name="python", specifier=str(SpecifierSet(specifier)), raw=raw, at=at)
        except InvalidSpecifier:
            self.skip(raw, at)
        else:
            self.python = self.python or (declared if specifier else None)

    def add_index(self, url: str, at: Location) -> None:
        self.indexes.append(evidence(url, at.path, at.line))

    def skip(self, raw: str, at: Location) -> None:
        self.unread.append(evidence(raw, at.path, at.line))
