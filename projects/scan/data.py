"""The data that the code expects, and whether it is there."""

import os
import posixpath
import re
from collections.abc import Iterable
from typing import Literal

from projects.data import Evidence, Location
from projects.scan.facts import DataPath, SourceFile
from projects.scan.knowledge import mentions, names
from projects.scan.tree import Tree, evidence, folder_of, is_inside, join

MAX_PATHS = 200
_LFS_MARK = b"version https://git-lfs"
_LFS_SIZES = range(120, 200)


def names_data(key: str, value: str) -> bool:
    """Whether a setting holds the path of an input."""
    if not mentions(key, "data.keys") or mentions(key, "data.output_keys"):
        return False
    if (
        "://" in value
        or value.lower() in ("none", "null", "true", "false")
        or not re.search(r"[^\W\d]", value)
    ):
        return False
    suffix = posixpath.splitext(value)[1][1:].lower()
    return "/" in value or suffix in names("data.suffixes") or mentions(key, "data.place_keys")


def lfs_pointers(tree: Tree) -> list[Location]:
    small = (path for path, size in tree.sizes.items() if size in _LFS_SIZES)
    return [Location(path=path) for path in small if (tree.raw(path) or b"").startswith(_LFS_MARK)]


def absent_submodules(tree: Tree) -> list[Evidence]:
    text = tree.text(".gitmodules") if ".gitmodules" in tree else ""
    found = []
    for number, line in enumerate(text.split("\n"), 1):
        if match := re.match(r"\s*path\s*=(.+)", line):
            path = join(".", match[1].strip().strip('"'))
            if is_inside(path) and not _has_content(tree, path):
                found.append(evidence(f"The submodule {path} is not checked out.", ".gitmodules", number))
    return found


def data_paths(
    tree: Tree, files: dict[str, SourceFile], configured: Iterable[tuple[str, Location]], lfs: list[Location]
) -> list[DataPath]:
    wanted = list(configured)
    for file, source in files.items():
        wanted += [(path, Location(path=file, line=line)) for path, line in source.opens.items()]
    if left_out := wanted[MAX_PATHS:]:
        tree.warn(
            f"Only {MAX_PATHS} data paths are checked; {len(left_out):,} were not.", left_out[0][1].path
        )
    written = {path for source in files.values() for path in source.writes}
    pointers = {pointer.path for pointer in lfs}
    found: dict[str, DataPath] = {}
    for path, at in wanted[:MAX_PATHS]:
        where, status, note = _check(tree, path, folder_of(at.path), written, pointers)
        found.setdefault(where, DataPath(path=where, status=status, note=note, at=at))
    return list(found.values())


def _check(
    tree: Tree, path: str, folder: str, written: set[str], pointers: set[str]
) -> tuple[str, Literal["ready", "missing", "unknown"], str]:
    if re.search(r"[${}<>*%]", path):
        return path, "unknown", "It is completed at run time."
    places = [place for place in (join(".", path), join(folder, path)) if is_inside(place)]
    if not places:
        return path, "unknown", "It is outside the repository."
    for place in places:
        if any(f"{pointer}/".startswith(f"{place}/") for pointer in pointers):
            return place, "missing", "Git LFS pointers stand in for the data."
        if _has_content(tree, place):
            return place, "ready", "It is there."
    if path in written:
        return places[0], "unknown", "It is not there, but the code writes it."
    if parents := sorted(folder_of(other) for other in tree.folders if other.endswith(f"/{path}")):
        return path, "unknown", f"It is found only if the code looks in {parents[0]}."
    if others := tree.by_name.get(posixpath.basename(path).lower()):
        return places[0], "missing", f"It is not there, but {others[0]} is."
    return places[0], "missing", "It is absent or empty."


def _has_content(tree: Tree, path: str) -> bool:
    """Links are followed here, since large data is often linked in. Nothing is read."""
    place = tree.root / path
    try:
        if not place.is_dir():
            return place.stat().st_size > 0
        with os.scandir(place) as entries:
            return any(not entry.name.lower().startswith((".", "readme")) for entry in entries)
    except (OSError, ValueError):
        return False
