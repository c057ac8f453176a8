"""Changes as few requirements as it can, each by as little as it can, until they can be met."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from itertools import zip_longest

from packaging.version import Version

from jobs.environments.catalog import Catalog, pinned_among
from jobs.environments.facts import Limit
from jobs.environments.knowledge import exact_version, known, name_of, respecified, versions_named
from jobs.environments.limits import allowed
from jobs.environments.resolver import LOWEST, Answer
from jobs.environments.selection import Selection

_ROUNDS = 40


@dataclass(frozen=True)
class Relaxer:
    catalog: Catalog
    limits: list[Limit]
    python: str

    def relaxed(self, declared: Selection) -> Selection | Answer:
        """A copy that can be met on this Python, or why there is none."""
        selection, seen = declared.copy(), []
        while not (problem := self.catalog.resolve(selection.index_lines, self.python)).ok:
            seen.append(selection.index_lines)
            self._mend(selection, problem)
            if selection.index_lines in seen or len(seen) > _ROUNDS:
                return problem
        return selection

    def _mend(self, selection: Selection, problem: Answer) -> None:
        if _take_from_conda(selection, problem.unknown_packages):
            return
        blamed = [line for line in selection.index_lines if name_of(line) in problem.blamed]
        for line in self._least_needed_first(selection, blamed):
            others = [each for each in blamed if each != line]
            if version := self._nearest(line, others):
                why = self._why(line, others, problem)
                selection.change(name_of(line), respecified(line, f"=={version}"), why)
                return
        selection.leave_out_optional(problem.blamed)

    def _least_needed_first(self, selection: Selection, blamed: list[str]) -> list[str]:
        """What the code never imports, then the oldest pin, which the newer ones have left behind."""
        lines = [line for line in blamed if line in selection.movable_lines and versions_named(line)]
        dated = self.catalog.releases(pinned_among(lines), self.python) if len(lines) > 1 else []
        days = {each.name: each.day for each in dated}
        return sorted(
            lines,
            key=lambda line: (name_of(line) not in selection.optional, days.get(name_of(line)) or date.min),
        )

    def _nearest(self, line: str, others: list[str]) -> Version | None:
        named = versions_named(line)[0]
        return min(
            self._neighbours(line, named, others), key=lambda each: _distance(each, named), default=None
        )

    def _neighbours(self, line: str, named: Version, others: list[str]) -> Iterator[Version]:
        """The next release down and the next one up that can be had beside the others."""
        name = name_of(line)
        same = "" if exact_version(line) else "="
        for side, flags in ((f"<{named}", []), (f">{same}{named}", [LOWEST])):
            asked = f"{name}{allowed(name, self.limits) & side}"
            if others or name in known().heavy:
                pins = self.catalog.resolve([asked, *others], self.python, *flags).pins
            else:
                pins = [each.pin for each in self.catalog.releases([asked], self.python, *flags)]
            yield from (versions_named(pin)[0] for pin in pins if name_of(pin) == name)

    def _why(self, line: str, others: list[str], problem: Answer) -> str:
        if others:
            return f"that is the nearest release that works with {', '.join(others)}"
        if name_of(line) in problem.absent_releases:
            return "the index has no such release, and this is the nearest"
        return f"that is the nearest release that can be installed on Python {self.python}"


def _take_from_conda(selection: Selection, unknown: set[str]) -> bool:
    """A package that a conda file names, the code needs and the index lacks."""
    if not (selection.manifest and selection.manifest.kind == "conda"):
        return False
    needed = (unknown & {each.name for each in selection.manifest.requirements}) - selection.optional
    for place, wanted in enumerate(selection.wanted):
        if name_of(wanted.line) in needed and not wanted.conda:
            selection.wanted[place] = wanted.model_copy(update={"conda": True})
            text = f"{wanted.line} is taken from conda-forge: the index does not have it."
            selection.deviations.append(wanted.evidence.model_copy(update={"text": text}))
    return bool(needed)


def _distance(version: Version, named: Version) -> tuple[int, int]:
    """The later the first part that differs, and the less it differs, the nearer."""
    parts = enumerate(zip_longest(version.release, named.release, fillvalue=0))
    return next(((-place, abs(one - other)) for place, (one, other) in parts if one != other), (-9, 0))
