"""When each public name of a library came and went, and when each release came out.

The facts in `libraries/` are derived from wheels by `jobs.diagnosis.knowledge.derive`.
"""

import re
import tomllib
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from projects.data import Data

CATALOG = Path(__file__).with_name("libraries.toml")
FOLDER = Path(__file__).with_name("libraries")


class Lifetime(Data):
    """`name` exists in `added <= version < removed`. A parameter is named `callable(parameter)`."""

    package: str
    name: str
    added: str | None = None
    """None when the oldest release compared has it, or when older ones could not be read with certainty."""
    removed: str | None = None
    source: str


class Library(Data):
    """An entry of `libraries.toml`, which explains the fields."""

    modules: list[str]
    since: str = "0"
    unread: list[str] = []
    hidden: list[str] = []
    tabled: list[str] = []
    stray: list[str] = []
    renamed: dict[str, str] = {}


def lifetime(dotted: str) -> Lifetime | None:
    """The longest prefix of `dotted` that ever came or went, bounded by the lifetimes of its parents."""
    parts = dotted.split(".")
    for package in _packages(parts[0]):
        known = [
            found
            for length in range(len(parts) - 1, 0, -1)
            for found in _rows(package, "names", ".".join(parts[:length]), parts[length])
        ]
        if known:
            return _bounded(known[0], known[1:])
    return None


def member_lifetimes(class_name: str, member: str) -> list[Lifetime]:
    """Members of the classes so named. `class_name` is bare, as in an AttributeError, or dotted."""
    return _search("names", class_name, member)


def parameter_lifetimes(callable_name: str, parameter: str) -> list[Lifetime]:
    """Parameters of the callables so named: `f`, `Class`, `Class.__init__`, `Class.method` or dotted."""
    return _search("parameters", callable_name.removesuffix(".__init__"), parameter)


def released(package: str, version: str) -> date | None:
    try:
        return _releases(canonicalize_name(package)).get(Version(version.partition("+")[0]))
    except InvalidVersion:
        return None


def version_at(package: str, day: date) -> str | None:
    """The highest version that was out on that day."""
    out = [version for version, when in _releases(canonicalize_name(package)).items() if when <= day]
    return str(max(out)) if out else None


@cache
def libraries() -> dict[str, Library]:
    return {name: Library(**entry) for name, entry in tomllib.loads(CATALOG.read_text("utf-8")).items()}


def _packages(module: str) -> list[str]:
    return [package for package, library in libraries().items() if module in library.modules]


def _search(table: str, owner: str, name: str) -> list[Lifetime]:
    """Shortest path first, since that is the one which people import."""
    packages = _packages(owner.partition(".")[0]) if "." in owner else []
    # Looking in the raw text first spares parsing every file.
    row = re.compile(rf"\.{re.escape(owner)} .* {re.escape(name)}\b")
    packages = packages or [package for package in libraries() if row.search(_text(package))]
    found = [each for package in packages for each in _rows(package, table, owner, name)]
    return sorted(found, key=lambda each: each.name.count("."))


def _rows(package: str, table: str, owner: str, name: str) -> Iterator[Lifetime]:
    """A row reads `OWNER ADDED..REMOVED NAME…`. An `owner` that is no full path matches as a suffix."""
    rows = _facts(package).get(table, "")
    is_full_path = package in _packages(owner.partition(".")[0])
    for match in re.finditer(re.escape(owner) + r" (\S*)\.\.(\S*) (.*)", rows):
        before = rows[rows.rfind("\n", 0, match.start()) + 1 : match.start()]
        if name in match[3].split() and (not before if is_full_path else before.endswith(".")):
            added, removed = match[1] or None, match[2] or None
            yield Lifetime(
                package=package,
                name=before + owner + (f".{name}" if table == "names" else f"({name})"),
                added=added,
                removed=removed,
                source=_source(package, added, removed),
            )


def _bounded(own: Lifetime, parents: list[Lifetime]) -> Lifetime:
    added = own.added or next((parent.added for parent in parents if parent.added), None)
    removed = own.removed or next((parent.removed for parent in parents if parent.removed), None)
    source = _source(own.package, added, removed)
    return own.model_copy(update={"added": added, "removed": removed, "source": source})


def _source(package: str, added: str | None, removed: str | None) -> str:
    compared = [wheel.split("-")[1] for wheel in _facts(package)["wheels"]]
    pairs = [f"{old} and {new}" for old, new in pairwise(compared) if new in (added, removed)]
    return f"the wheels of {package} {', '.join(pairs)}, compared"


@cache
def _releases(package: str) -> dict[Version, date]:
    days = _facts(package).get("released", {}) if package in libraries() else {}
    return {Version(version): day for version, day in days.items()}


@cache
def _facts(package: str) -> dict[str, Any]:
    return tomllib.loads(_text(package))


@cache
def _text(package: str) -> str:
    file = FOLDER / f"{package}.toml"
    return file.read_text("utf-8") if file.exists() else ""
