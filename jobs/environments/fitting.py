"""Finds the Python and the date at which a set of requirements can really be had."""

from dataclasses import dataclass
from itertools import islice

from jobs.environments.catalog import Catalog, heavy_among
from jobs.environments.era import Era
from jobs.environments.knowledge import known, name_of
from jobs.environments.requirements import Selection
from jobs.environments.resolver import Answer, later_dates
from projects.data import Evidence

_MENDING_ROUNDS = 20
_PYTHONS_TRIED_IN_FULL = 3


@dataclass(frozen=True)
class Fit:
    python: str
    era: Era
    evidence: list[Evidence]


def satisfy(selection: Selection, pythons: list[str], catalog: Catalog, *, mend: bool) -> str | Answer:
    """The first of the Pythons on which the requirements can be met, or why there is none."""
    outcome = _first_python(selection.index_lines, pythons, catalog)
    for _ in range(_MENDING_ROUNDS if mend else 0):
        if isinstance(outcome, str) or not selection.mend(outcome):
            break
        outcome = _first_python(selection.index_lines, pythons, catalog)
    return outcome


def fit_to_era(selection: Selection, pythons: list[str], era: Era, catalog: Catalog) -> Fit:
    """The earliest date from the era on at which the heavy packages had wheels for one of the Pythons."""
    heavy = heavy_among(selection.index_lines)
    for day in later_dates(era.day) if heavy else []:
        for python in pythons:
            if catalog.wheels(heavy, python, day).ok:
                names = ", ".join(map(name_of, heavy))
                if day != era.day:
                    era = era.moved(
                        day, Evidence(text=f"No fitting wheels of {names} then; by {day} there were.")
                    )
                return Fit(python, era, [Evidence(text=f"Python {python} had wheels of {names} by {day}.")])
    return Fit(pythons[0], era, [])


def spare_cuda(selection: Selection, fit: Fit, pythons: list[str], catalog: Catalog) -> Fit:
    """Take torch's CPU builds if the user's index offers them for a Python that also suits the rest."""
    torch = [line for line in selection.index_lines if name_of(line) in known().torch_family]
    rest = [line for line in heavy_among(selection.index_lines) if line not in torch]
    existed = [
        each for each in pythons if each == fit.python or known().pythons[each].released <= fit.era.day
    ]
    for python in dict.fromkeys([fit.python, *existed[:_PYTHONS_TRIED_IN_FULL]]) if torch else []:
        pins = catalog.cpu_builds(torch, python, fit.era.day)
        others = [line for line in selection.index_lines if line not in torch]
        if (
            pins
            and catalog.wheels(rest, python, fit.era.day).ok
            and not catalog.conflict(others + pins, python)
        ):
            for pin in pins:
                selection.change(
                    name_of(pin), pin, "this machine has no GPU, and your index offers this CPU build"
                )
            return Fit(
                python, fit.era, [Evidence(text=f"Python {python} has the CPU build {', '.join(pins)}.")]
            )
    return fit


def _first_python(lines: list[str], pythons: list[str], catalog: Catalog) -> str | Answer:
    heavy = heavy_among(lines)
    with_wheels = (python for python in pythons if catalog.wheels(heavy, python, None).ok)
    problems = []
    for python in islice(with_wheels, _PYTHONS_TRIED_IN_FULL):
        problem = catalog.conflict(lines, python)
        if not problem:
            return python
        problems.append(problem)
        if not problem.depends_on_python:
            break
    if problems:
        return problems[0]
    # Blame the package that no Python can have, not one that the first Python happens to lack.
    hopeless = (line for line in heavy if not any(catalog.wheels([line], each, None).ok for each in pythons))
    return catalog.wheels(list(islice(hopeless, 1)) or heavy, pythons[0], None)
