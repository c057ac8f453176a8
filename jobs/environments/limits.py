"""Holds requirements to the releases that the code's APIs and the machine allow."""

from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.version import Version

from jobs.environments.facts import Limit
from jobs.environments.knowledge import name_of, respecified, versions_named
from jobs.environments.selection import Selection, is_among


def limits_on(name: str, limits: list[Limit]) -> list[Limit]:
    return [limit for limit in limits if is_among(name, [limit.package])]


def allowed(name: str, limits: list[Limit]) -> SpecifierSet:
    return SpecifierSet(",".join(limit.specifier for limit in limits_on(name, limits)))


def in_force(limits: list[Limit], overrides: list[str]) -> list[Limit]:
    """An override outranks a limit. Limits that no release meets come from code that never runs."""
    limits = [
        limit
        for limit in limits
        if not any(is_among(name_of(line), [limit.package]) and _breaks(line, limit) for line in overrides)
    ]
    floors = [limit for limit in limits if not limit.is_ceiling]
    torn = {
        floor.package
        for floor in floors
        for limit in limits_on(floor.package, limits)
        if limit.is_ceiling and Version(limit.version) <= Version(floor.version)
    }
    return [limit for limit in limits if limit.package not in torn]


def hold_to_limits(selection: Selection, limits: list[Limit]) -> None:
    for limit in limits:
        for line in selection.movable_lines:
            if is_among(name_of(line), [limit.package]) and (held := _held(line, limit)):
                selection.change(name_of(line), respecified(line, held), limit.reason)


def _held(line: str, limit: Limit) -> str | None:
    """The specifier that the line needs, if it needs another."""
    if _breaks(line, limit):
        edge = Version(limit.version)
        return limit.specifier if limit.is_ceiling else f"~={edge.major}.{edge.minor}.{edge.micro}"
    if limit.is_ceiling and not versions_named(line, "==", "~=", "<", "<="):
        return str(Requirement(line).specifier & limit.specifier)
    return None


def _breaks(line: str, limit: Limit) -> bool:
    edge = Version(limit.version)
    if limit.is_ceiling:
        return any(version >= edge for version in versions_named(line, "==", "~=", ">", ">="))
    below = any(version <= edge for version in versions_named(line, "==", "~=", "<", "<="))
    return below and not Requirement(line).specifier.contains(edge)
