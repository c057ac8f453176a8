"""A package that is too new or too old, or was compiled for other releases of its neighbours."""

from collections.abc import Iterator
from datetime import date, timedelta

from packaging.requirements import Requirement

from jobs.diagnosis.causes.versions.ranges import overlap, release_of
from jobs.environments.catalog import Catalog
from jobs.environments.knowledge import name_of
from jobs.repair.environment.changes import Change, cutoff_of, swapping, wanted_by_name, with_extras
from jobs.repair.situation import Situation

YEAR = timedelta(365)
_QUARTER = timedelta(91)
_VERSION_KINDS = (
    "dependency_too_new",
    "dependency_too_old",
    "version_constraint_unsatisfied",
    "binary_incompatible",
)


def apply_version_bound(situation: Situation) -> Iterator[Change]:
    cause = situation.caused_by(*_VERSION_KINDS)
    if not (cause and cause.confirmed and cause.requirement):
        return
    if not (line := _narrowed(situation, cause.requirement)):
        return
    wishes = swapping(situation, [line])
    # The planner moves the whole set to the bound's time, so that binaries fit.
    yield Change(f"Installed {line}.", wishes)
    yield Change(f"Installed {line}, and kept the date.", wishes | {"cutoff": cutoff_of(situation)})
    if (day := _soon_after(situation, line)) and day + YEAR < cutoff_of(situation):
        yield Change(f"Installed {line}, with the packages of {day}.", wishes | {"cutoff": day})


def step_version(situation: Situation) -> Iterator[Change]:
    """The diagnosis knows the package and the direction, but no bound."""
    cause = situation.caused_by("dependency_too_new", "dependency_too_old")
    if not (cause and cause.package) or cause.requirement:
        return
    package, cutoff = cause.package, cutoff_of(situation)
    if cause.kind == "dependency_too_old":
        yield from step_forward(situation, package)
        yield from move_date(situation, cutoff + YEAR, package)
        yield from move_date(situation, cutoff + 3 * YEAR, package)
        return
    written = earlier_date(situation)
    yield from move_date(situation, written, package)
    yield from step_back(situation, package)
    yield from move_date(situation, written - 2 * YEAR, package)


def match_binaries(situation: Situation) -> Iterator[Change]:
    """Take the rest from the time of the package that does not fit, or it from the time of the rest."""
    cause = situation.caused_by("binary_incompatible")
    if not (cause and cause.package) or cause.requirement:
        return
    if version := situation.case.installed(cause.package):
        day = _soon_after(situation, f"{cause.package}=={version}")
        if day and abs(day - cutoff_of(situation)) > _QUARTER:
            yield from move_date(situation, day)
        yield from move_date(situation, cutoff_of(situation), cause.package)
        yield from step_back(situation, cause.package)


def step_back(situation: Situation, package: str) -> Iterator[Change]:
    if release := release_of(situation.case.installed(package)):
        series = f"{release.major}.{release.minor}"
        if line := _narrowed(situation, f"{package}<{series}"):
            yield Change(f"Took {package} a step back, to before {series}.", swapping(situation, [line]))


def step_forward(situation: Situation, package: str) -> Iterator[Change]:
    if release := release_of(situation.case.installed(package)):
        series = f"{release.major}.{release.minor + 1}"
        if line := _narrowed(situation, f"{package}>={series}"):
            summary = f"Took {package} a step forward, to {series} or later."
            yield Change(summary, swapping(situation, [line]))


def move_date(situation: Situation, day: date, package: str | None = None) -> Iterator[Change]:
    """`package` moves with the date even if a manifest pins it."""
    day = min(day, date.today())
    wanted = wanted_by_name(situation).get(package or "")
    if package and wanted and Requirement(wanted.line).specifier and not _earlier_bound(situation, package):
        wishes = swapping(situation, [with_extras(situation, package)])
        yield Change(f"Took the packages of {day}, with {package} unpinned.", wishes | {"cutoff": day})
    elif day != cutoff_of(situation):
        yield Change(f"Took the packages of {day}.", {"cutoff": day})


def earlier_date(situation: Situation) -> date:
    """When most of the code was written, and at least a year before the plan's date."""
    year_before = cutoff_of(situation) - YEAR
    return min(year_before, situation.case.state.history.median_code_commit or year_before)


def _soon_after(situation: Situation, line: str) -> date | None:
    """A day shortly after the newest release that the line allows."""
    releases = Catalog(situation.home).releases([line], situation.plan.environment.python)
    return next((release.day + _QUARTER for release in releases if release.day), None)


def _narrowed(situation: Situation, line: str) -> str | None:
    """The line within the bound of an earlier repair. None if they clash: that error would come back."""
    requirement = Requirement(with_extras(situation, line))
    requirement.specifier &= _earlier_bound(situation, name_of(line))
    return str(requirement) if overlap(str(requirement.specifier)) else None


def _earlier_bound(situation: Situation, package: str) -> str:
    """Only a range: an exact pin was copied from a manifest, or was merely the nearest wheel."""
    lines = (line for line in situation.plan.wishes.overrides if name_of(line) == package)
    return ",".join(
        str(each) for line in lines for each in Requirement(line).specifier if each.operator != "=="
    )
