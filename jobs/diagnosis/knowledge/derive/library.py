"""Derives one library's file of facts."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from packaging.version import Version

from jobs.diagnosis.knowledge.api import Library
from jobs.diagnosis.knowledge.derive.history import lifetimes, survey
from jobs.diagnosis.knowledge.derive.index import Release, list_releases
from jobs.diagnosis.knowledge.derive.surface import Scope, Surface, read_surface
from jobs.diagnosis.knowledge.derive.wheels import WheelReader

_HEADER = "# Written by jobs.diagnosis.knowledge.derive. A row reads: OWNER ADDED..REMOVED NAME NAME …"


def derive(index: str, package: str, library: Library) -> str:
    """The text of the library's TOML file."""
    releases = list_releases(index, package)
    reader = WheelReader()

    def read(release: Release) -> Surface:
        assert release.wheel
        return read_surface(reader.modules(release.wheel, library), library)

    surveyed = survey([r for r in releases if r.wheel and r.version >= Version(library.since)], read)
    surfaces = {release: surface for release, surface in surveyed.items() if surface.names}
    wheels = [release.wheel.filename for release in surfaces if release.wheel]
    # Where the release before has no wheel, the name may be older than the first wheel that shows it.
    unsure = {new for old, new in pairwise(releases) if not old.wheel}
    labels = [
        (wheel.split("-")[1], release not in unsure) for wheel, release in zip(wheels, surfaces, strict=True)
    ]
    lines = [
        _HEADER,
        "names = '''",
        *_rows([surface.names for surface in surfaces.values()], labels),
        "'''\nparameters = '''",
        *_rows([surface.parameters for surface in surfaces.values()], labels),
        "'''\nwheels = [",
        *(f"    '{wheel}'," for wheel in wheels),
        "]\n\n[released]",
        *(f"'{release.version}' = {release.day}" for release in releases),
    ]
    return "\n".join(lines) + "\n"


def _rows(tables: Sequence[dict[str, Scope]], labels: list[tuple[str, bool]]) -> Iterator[str]:
    """Each label is a version, and whether a name first seen there is surely new."""
    for owner, (first, gone), names in lifetimes(tables):
        added = labels[first][0] if first and labels[first][1] else ""
        removed = labels[gone][0] if gone else ""
        if added or removed:
            yield f"{owner} {added}..{removed} {' '.join(names)}"
