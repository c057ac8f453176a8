"""When the code was written, and which Pythons suit it."""

from dataclasses import dataclass
from datetime import date, timedelta

from packaging.specifiers import InvalidSpecifier, SpecifierSet
from packaging.version import Version

from jobs.environments.interpreters import installed_candidates
from jobs.environments.knowledge import known, name_of
from jobs.environments.usage import Usage
from projects.data import Evidence
from projects.home import Home
from projects.scan.facts import Declared
from projects.sources.facts import History

_HALF_A_YEAR = timedelta(183)
_PYTHON2_ENDED = date(2020, 1, 1)
_DOWNLOAD_PENALTY = 2.5
"""In minor versions: an installed Python this near to the era's beats one that has to be downloaded."""


@dataclass(frozen=True)
class Era:
    day: date
    evidence: list[Evidence]

    def moved(self, day: date, why: Evidence) -> "Era":
        return Era(day, [*self.evidence, why])


def estimate_era(history: History, usage: Usage) -> Era:
    """The last work on the code, or earlier if it uses what had been removed by then."""
    if day := history.last_code_commit or history.last_commit:
        text = f"The code was last committed to on {day}."
    elif day := history.newest_file:
        text = f"There is no git history; the newest code file is from {day}."
    else:
        day, text = date.today(), "Nothing tells when the code was written, so it is taken as current."
    era = Era(min(day, date.today()), [Evidence(text=text)])
    limits = [(marker.until, use) for marker, use in usage.markers]
    if usage.python2:
        limits.append((_PYTHON2_ENDED, usage.python2))
    for until, use in sorted(limits, key=lambda limit: limit[0]):
        if until < era.day:
            era = era.moved(
                until, Evidence(text=f"{use.text} That dates it to {until} or earlier.", at=use.at)
            )
    return era


def weigh_pins(era: Era, published: dict[str, date]) -> Era:
    """The era can't precede a pin, nor lie long after a pinned framework, whose dependencies moved on."""
    if not published:
        return era
    pin, day = max(published.items(), key=lambda item: item[1])
    if day > era.day:
        return era.moved(day, Evidence(text=f"The pinned {pin} did not appear until {day}."))
    if day + _HALF_A_YEAR < era.day and any(name_of(line) in known().heavy for line in published):
        text = f"The newest pin, {pin}, is from {day}; half a year is allowed after it."
        return era.moved(day + _HALF_A_YEAR, Evidence(text=text))
    return era


def day_for_python(era: Era, published: dict[str, date]) -> date:
    """Old pins may not import on the era's Python, so they pull the choice back, by a year at most."""
    newest_pin = max(published.values(), default=era.day)
    return min(era.day, max(newest_pin + _HALF_A_YEAR, era.day - 2 * _HALF_A_YEAR))


def python_candidates(day: date, usage: Usage, declared: Declared | None, home: Home) -> list[str]:
    """The Pythons that the source allows, best first: as declared, then nearest to the era's."""
    if usage.python2:
        return ["2.7"]
    releases = known().pythons
    order = list(releases)
    # The newest Python of a day often had no wheels yet. Before 3.6, uv can't help.
    settled = [minor for minor in order if releases[minor].released + _HALF_A_YEAR <= day]
    usual = max(len(settled) - 1, order.index("3.6"))

    def distance(minor: str) -> tuple[bool, bool, float]:
        download = 0 if any(installed_candidates(minor, home)) else _DOWNLOAD_PENALTY
        return not allows(declared, minor), minor == "2.7", abs(order.index(minor) - usual) + download

    lowest = Version(usage.min_python[0] if usage.min_python else order[0])
    return sorted([minor for minor in order if Version(minor) >= lowest] or order[-1:], key=distance)


def allows(declared: Declared | None, minor: str) -> bool:
    try:
        specifier = SpecifierSet(declared.specifier if declared else "")
    except InvalidSpecifier:
        return True
    return any(specifier.contains(f"{minor}.{patch}") for patch in range(30))
