"""Moves the date for the whole set of packages, by what its pins and ranges tell."""

from datetime import date

from packaging.requirements import Requirement

from jobs.environments.catalog import Catalog, heavy_among, pinned_among
from jobs.environments.era import HALF_A_YEAR, Era, after_floors
from jobs.environments.facts import Limit
from jobs.environments.knowledge import name_of, versions_named
from jobs.environments.resolver import LOWEST
from jobs.environments.selection import Selection


def weigh_requirements(
    era: Era, selection: Selection, limits: list[Limit], python: str, catalog: Catalog
) -> tuple[Era, date]:
    """The era, and the day whose Python suits it."""
    pins = catalog.published(pinned_among(selection.index_lines), python)
    newest = max(((day, pin) for pin, day in pins.items()), default=None)
    # A pinned framework's own dependencies moved on, and soon broke it.
    if newest and newest[0] + HALF_A_YEAR < era.day and heavy_among(pins):
        text = f"The newest pin, {newest[1]}, is from {newest[0]}; half a year is allowed after it."
        era = era.moved(newest[0] + HALF_A_YEAR, text)
    era = _before_wished_ceilings(era, selection, python, catalog)
    era = after_requirements(after_floors(era, limits), selection, python, catalog)
    # Old pins may not import on the era's Python, so they pull the choice back, by a year at most.
    pinned_day = newest[0] + HALF_A_YEAR if newest else era.day
    return era, min(era.day, max(pinned_day, era.day - 2 * HALF_A_YEAR))


def after_requirements(era: Era, selection: Selection, python: str, catalog: Catalog) -> Era:
    """The era can't precede the first release that a requirement allows."""
    lines = selection.index_lines
    ranges = [line for line in lines if versions_named(line, "==", "~=", ">", ">=")]
    pins = pinned_among(ranges)
    firsts = [
        *catalog.releases(pins, python),
        *catalog.releases([line for line in ranges if line not in pins], python, LOWEST),
    ]
    dated = ((each.day, each.pin) for each in firsts if each.day and "+" not in each.version)
    day, pin = max(dated, default=(era.day, ""))
    return era.moved(day, f"{pin} did not appear until {day}.") if day > era.day else era


def _before_wished_ceilings(era: Era, selection: Selection, python: str, catalog: Catalog) -> Era:
    """One package held back among new ones breaks binaries, so all go back with it."""
    for line in selection.index_lines:
        if name_of(line) in selection.fixed and versions_named(line, "==", "~=", "<", "<="):
            current = catalog.releases([name_of(line)], python, cutoff=era.day)
            if any(Requirement(line).specifier.contains(each.version) for each in current):
                continue
            for last in catalog.releases([line], python):
                if last.day and last.day + HALF_A_YEAR < era.day:
                    text = f"{line} was asked for, and {last.pin} is from {last.day}."
                    era = era.moved(last.day + HALF_A_YEAR, text)
    return era
