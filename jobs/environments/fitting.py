"""Finds the Python and the date at which a set of requirements can really be had."""

from dataclasses import dataclass
from itertools import islice

from jobs.environments.catalog import Catalog, heavy_among
from jobs.environments.era import Era
from jobs.environments.facts import Limit
from jobs.environments.knowledge import name_of
from jobs.environments.relaxing import Relaxer
from jobs.environments.resolver import Answer, later_dates
from jobs.environments.selection import Selection
from projects.data import Evidence

_PYTHONS_TRIED_IN_FULL = 3


@dataclass(frozen=True)
class Fit:
    selection: Selection
    python: str
    era: Era
    evidence: list[Evidence]


def satisfy(
    selection: Selection, pythons: list[str], limits: list[Limit], catalog: Catalog
) -> tuple[Selection, str] | Answer:
    """The requirements and the Python that need the fewest changes, or why there are none."""
    if python := first_python(selection, pythons, catalog):
        return selection, python
    # What was wished for can't move, so only the Pythons that have it come into question.
    wished = [line for line in selection.index_lines if line not in selection.movable_lines]
    possible = (each for each in pythons if catalog.wheels(heavy_among(wished), each, None).ok)
    likely = [*islice(possible, 1), _with_wheels(selection, pythons, catalog)]
    if not likely[-1]:
        likely += islice(possible, 2)
    tried = [each for each in pythons if each in likely] or pythons[:1]
    outcomes = [(Relaxer(catalog, limits, each).relaxed(selection), each) for each in tried]
    met = [(outcome, each) for outcome, each in outcomes if isinstance(outcome, Selection)]
    problems = [outcome for outcome, _ in outcomes if isinstance(outcome, Answer)]
    return min(met, key=lambda each: len(each[0].deviations)) if met else problems[0]


def first_python(selection: Selection, pythons: list[str], catalog: Catalog) -> str | None:
    """The first of the Pythons on which the requirements can be met as they are."""
    for _ in range(_PYTHONS_TRIED_IN_FULL):
        if not (python := _with_wheels(selection, pythons, catalog)):
            break
        answer = catalog.resolve(selection.index_lines, python)
        if answer.ok or not answer.depends_on_python:
            return python if answer.ok else None
        pythons = pythons[pythons.index(python) + 1 :]
    return None


def fit_to_era(selection: Selection, pythons: list[str], era: Era, catalog: Catalog) -> Fit:
    """The earliest date from the era on at which the heavy packages had wheels for one of the Pythons."""
    heavy = [line for line in heavy_among(selection.index_lines) if "+" not in line]
    names = ", ".join(map(name_of, heavy))
    for day in later_dates(era.day) if heavy else []:
        for python in pythons:
            if catalog.wheels(heavy, python, day).ok and catalog.resolve(selection.index_lines, python).ok:
                if day != era.day:
                    era = era.moved(day, f"No fitting wheels of {names} then; by {day} there were.")
                evidence = Evidence(text=f"Python {python} had wheels of {names} by {day}.")
                return Fit(selection, python, era, [evidence])
    return Fit(selection, pythons[0], era, [])


def _with_wheels(selection: Selection, pythons: list[str], catalog: Catalog) -> str | None:
    heavy = heavy_among(selection.index_lines)
    for python in pythons:
        answer = catalog.wheels(heavy, python, None)
        if answer.ok or answer.absent_releases or answer.unknown_packages:
            return python if answer.ok else None
    return None
