"""Spares a machine with no GPU the gigabytes of torch's CUDA builds."""

from dataclasses import dataclass
from datetime import timedelta

from jobs.environments.catalog import Catalog, pinned_among
from jobs.environments.dating import after_requirements
from jobs.environments.facts import EnvironmentPlan, Limit
from jobs.environments.fitting import Fit, fit_to_era
from jobs.environments.knowledge import known, minor_of, name_of, respecified
from jobs.environments.limits import allowed, hold_to_limits
from jobs.environments.relaxing import Relaxer
from jobs.environments.requirements import leave_out_extensions
from jobs.environments.selection import Selection
from projects.data import Evidence

_FIRST_WHEELS = timedelta(30)
"""After a Python's release. The earliest packages that fit it are the nearest to the code's own."""


@dataclass(frozen=True)
class CpuTorch:
    catalog: Catalog
    limits: list[Limit]

    def preferred(self, declared: Selection, fit: Fit, pythons: list[str]) -> Fit:
        """The era's release as a CPU build, else any that the code's APIs allow, else `fit` as it is."""
        if "torch" not in map(name_of, declared.index_lines) or fit.python == "2.7":
            return fit
        releases = self.catalog.wheels(_family(fit.selection), fit.python, fit.era.day).pins
        if pins := self._as_cpu_builds(releases, fit.python):
            return self._with_builds(fit.selection.copy(), pins, fit.python, fit) or fit
        for python in dict.fromkeys([fit.python, *pythons]):
            if pins := self._on_offer(declared, python):
                return self._with_builds(self._moved(declared, python, fit), pins, python, fit) or fit
        return fit

    def _as_cpu_builds(self, releases: list[str], python: str) -> list[str]:
        pins = [f"{pin.partition('+')[0]}+cpu" for pin in releases]
        return pins if self.catalog.wheels(pins, python, None).ok else []

    def _on_offer(self, selection: Selection, python: str) -> list[str]:
        asked = {
            name: line if name in selection.fixed else f"{name}{allowed(name, self.limits)}"
            for line in _family(selection)
            for name in [name_of(line)]
        }
        if not (torch := self.catalog.cpu_build(asked.pop("torch"), python)):
            return []
        matching = self.catalog.resolve([torch, *asked.values()], python).pins
        return self._as_cpu_builds([pin for pin in matching if name_of(pin) in ["torch", *asked]], python)

    def _moved(self, declared: Selection, python: str, fit: Fit) -> Selection:
        """Pins from before a Python's time often do not import on it, so the date chooses for them."""
        selection = (fit.selection if python == fit.python else declared).copy()
        leave_out_extensions(selection, set())
        for name, user in known().extension_users.items():
            if name not in selection.fixed | selection.optional:
                selection.change(name, f"{name}>={user.until}", "from there on it needs no torch extension")
        if python == fit.python:
            return selection
        pins = [pin for pin in pinned_among(selection.movable_lines) if pin not in _family(selection)]
        born = known().pythons[minor_of(python)].released
        fitting = {each.name for each in self.catalog.releases(pins, python) if each.day and each.day >= born}
        for pin in (pin for pin in pins if name_of(pin) not in fitting):
            why = f"the pin is older than Python {python}, which torch's CPU build needs"
            selection.change(name_of(pin), respecified(pin, ""), why)
        hold_to_limits(selection, self.limits)
        return selection

    def _with_builds(self, selection: Selection, pins: list[str], python: str, fit: Fit) -> Fit | None:
        for pin in pins:
            selection.change(
                name_of(pin), pin, "this machine has no GPU, and your index offers this CPU build"
            )
        selection.fixed |= set(map(name_of, pins))
        relaxed = Relaxer(self.catalog, self.limits, python).relaxed(selection)
        if not isinstance(relaxed, Selection):
            return None
        era, first = fit.era, known().pythons[minor_of(python)].released + _FIRST_WHEELS
        if era.day < first:
            era = era.moved(first, f"Torch's CPU build needs Python {python}, which had packages by {first}.")
        era = after_requirements(era, relaxed, python, self.catalog)
        evidence = Evidence(text=f"Python {python} has the CPU build {', '.join(pins)}.")
        return Fit(relaxed, python, fit_to_era(relaxed, [python], era, self.catalog).era, [evidence])


def has_cpu_build(plan: EnvironmentPlan) -> bool:
    lines = (wanted.line for wanted in plan.requirements if wanted.from_index)
    return any(name_of(line) == "torch" and "+cpu" in line for line in lines)


def _family(selection: Selection) -> list[str]:
    return [line for line in selection.index_lines if name_of(line) in known().torch_family]
