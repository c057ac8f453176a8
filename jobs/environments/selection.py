"""The requirements so far, and how they depart from what the repository declares."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace

from jobs.environments.facts import Wanted
from jobs.environments.knowledge import name_of
from projects.data import Evidence
from projects.scan.distributions import modules_of, providers_of
from projects.scan.facts import Manifest


@dataclass
class Selection:
    manifest: Manifest | None = None
    wanted: list[Wanted] = field(default_factory=list)
    deviations: list[Evidence] = field(default_factory=list)
    fixed: frozenset[str] = frozenset()
    """Packages whose requirement was wished for: the others give way to them."""

    @property
    def index_lines(self) -> list[str]:
        """All but conda's, and URLs, which are not opened before approval."""
        return [wanted.line for wanted in self.wanted if wanted.from_index]

    @property
    def movable_lines(self) -> list[str]:
        return [line for line in self.index_lines if name_of(line) not in self.fixed]

    @property
    def optional(self) -> set[str]:
        return {name_of(wanted.line) for wanted in self.wanted if wanted.optional}

    def copy(self) -> "Selection":
        return replace(self, wanted=[*self.wanted], deviations=[*self.deviations])

    def change(self, name: str, line: str | None, why: str) -> None:
        """Replace a package's requirement, or with no line leave it out."""
        for old in [wanted for wanted in self.wanted if name_of(wanted.line) == name and wanted.line != line]:
            place = self.wanted.index(old)
            is_new = line and all(wanted.line != line for wanted in self.wanted)
            self.wanted[place : place + 1] = [old.model_copy(update={"line": line})] if is_new else []
            outcome = {None: "is left out", name: "loses its pin"}.get(line, f"becomes {line}")
            self.deviations.append(Evidence(text=f"{old.line} {outcome}: {why}.", at=old.evidence.at))

    def leave_out_optional(self, blamed: set[str]) -> bool:
        spare = blamed & self.optional
        for name in sorted(spare):
            self.change(name, None, "it can't be had with the rest, and the entry point does not import it")
        return bool(spare)


def is_among(name: str, others: Collection[str]) -> bool:
    """Distributions that supply the same import, such as tensorflow and tensorflow-gpu, count as one."""
    rivals = {rival for module in modules_of(name) for rival in providers_of(module)}
    return not {name, *rivals}.isdisjoint(others)
