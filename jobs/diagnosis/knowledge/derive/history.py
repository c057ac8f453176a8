"""Chooses the releases to compare, and turns their surfaces into lifetimes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, pairwise

from jobs.diagnosis.knowledge.derive.index import Release
from jobs.diagnosis.knowledge.derive.surface import Scope, Surface

_DOWNLOADS = 6

Span = tuple[int | None, int | None]
"""The positions, among the releases compared, at which a name was added and removed."""


def survey(releases: list[Release], read: Callable[[Release], Surface]) -> dict[Release, Surface]:
    """The first release of each minor series and the newest; for 0.x, also the last of each series.

    Where a name goes within a series, bisection finds the release.
    """
    wanted = set(releases[-1:])
    for (major, _), group in groupby(releases, _series):
        series = list(group)
        wanted |= {series[0], series[-1 if major == 0 else 0]}
    surfaces: dict[Release, Surface] = {}
    with ThreadPoolExecutor(_DOWNLOADS) as pool:
        while batch := [release for release in releases if release in wanted]:
            surfaces |= zip(batch, pool.map(read, batch), strict=True)
            known = [position for position, release in enumerate(releases) if release in surfaces]
            wanted = {
                releases[(old + new) // 2]
                for old, new in pairwise(known)
                if new - old > 1
                and _series(releases[old]) == _series(releases[new])
                and _loses_a_name(surfaces[releases[old]], surfaces[releases[new]])
            }
    return {release: surfaces[release] for release in releases if release in surfaces}


def _series(release: Release) -> tuple[int, int]:
    return release.version.major, release.version.minor


def _loses_a_name(old: Surface, new: Surface) -> bool:
    return any(
        new.names[path].has(name) is False
        for path in old.names.keys() & new.names.keys()
        for name in old.names[path].public
    )


def lifetimes(tables: Sequence[dict[str, Scope]]) -> Iterator[tuple[str, Span, list[str]]]:
    """Each owner's names, grouped by span. One that only comes and goes with its owner is left out."""
    for path in sorted({path for table in tables for path in table}):
        scopes = [table.get(path) for table in tables]
        known = [scope for scope in scopes if scope]
        public = set[str]().union(*(scope.public for scope in known))
        constant = public.intersection(*(scope.present for scope in known))
        spans = defaultdict(list)
        for name in sorted(public - constant):
            spans[_span(scopes, name)].append(name)
        yield from ((path, span, names) for span, names in spans.items() if span != (None, None))


def _span(scopes: list[Scope | None], name: str) -> Span:
    """Doubt widens a lifetime: each end needs a release that surely lacks the name."""
    is_module = all(name in scope.submodules for scope in scopes if scope and name in scope.present)
    seen = [scope.has(name, is_module) if scope else None for scope in scopes]
    present = [position for position, state in enumerate(seen) if state]
    first, last = present[0], present[-1]
    before = scopes[first - 1] if first else None
    is_new = before and seen[first - 1] is False and not any(name in words for words in before.hinted)
    added = first if is_new else None
    removed = seen.index(False, last) if False in seen[last:] else None
    return added, removed
