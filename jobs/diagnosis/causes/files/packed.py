"""Which of the repository's archives holds a missing path, and how to unpack it so that the path exists."""

import posixpath
import re
import tarfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath

from jobs.diagnosis.causes.files.likeness import stands_in, telling_words
from projects.scan.tree import Tree, folder_of, is_inside, join
from projects.sources.archives import ARCHIVE_SUFFIX, MOST_MEMBERS

_MOST_ARCHIVES = 20
# A tar file has no index, so listing it means reading it.
_LARGEST_TAR = 100_000_000


@dataclass(frozen=True)
class Packed:
    archive: str
    part: str
    """The folder in the archive whose content is wanted; `.` for all of it."""
    into: str


def find_packed(tree: Tree, place: str) -> Packed | None:
    """None also when two archives, or two folders of one, fit equally well."""
    fits = [
        (shared, packed)
        for shared, packed in [*_compressed(tree, place), *_archived(tree, place)]
        if _is_the_same(packed, place)
    ]
    most = max((shared for shared, _ in fits), default=0)
    best = [packed for shared, packed in fits if shared == most]
    if len(best) > 1:
        best = [packed for packed in best if not telling_words(place, f"{packed.archive}/{packed.part}")]
    return best[0] if len(best) == 1 else None


def _is_the_same(packed: Packed, place: str) -> bool:
    """The archive's cora/train.csv is not the missing citeseer/train.csv."""
    below = posixpath.relpath(f"/{place}", f"/{packed.into}")
    found = join(ARCHIVE_SUFFIX.sub("", packed.archive), join(packed.part, below))
    return not stands_in(found, place) and not (telling_words(place, found) and telling_words(found, place))


def _compressed(tree: Tree, place: str) -> Iterator[tuple[int, Packed]]:
    name = posixpath.basename(place)
    for suffix in (".gz", ".bz2", ".xz"):
        for path in tree.by_name.get(f"{name}{suffix}".lower(), []):
            if posixpath.basename(path).startswith(name):
                yield _shared_ending(path[: -len(suffix)], place), Packed(path, ".", folder_of(place))


def _archived(tree: Tree, place: str) -> Iterator[tuple[int, Packed]]:
    for archive in islice(filter(ARCHIVE_SUFFIX.search, tree.sizes), _MOST_ARCHIVES):
        members = _members(tree.root / archive)
        for member in members:
            if shared := _shared_ending(member, place):
                yield shared, Packed(archive, _above(member, shared), _above(place, shared))
        if members and posixpath.basename(ARCHIVE_SUFFIX.sub("", archive)) == posixpath.basename(place):
            tops = {member.partition("/")[0] for member in members}
            yield 0, Packed(archive, tops.pop() if len(tops) == 1 and len(members) > 1 else ".", place)


def _shared_ending(one: str, other: str) -> int:
    return len(posixpath.commonprefix([one.split("/")[::-1], other.split("/")[::-1]]))


def _above(path: str, levels: int) -> str:
    return "/".join(path.split("/")[:-levels]) or "."


def _members(archive: Path) -> set[str]:
    """Its files and folders. One that can't be unpacked safely has none."""
    names = [join(".", name.replace("\\", "/")) for name in _listing(archive)]
    if not all(map(is_inside, names)):
        return set()
    kept = (PurePosixPath(name) for name in names if not re.search(r"(^|/)(__MACOSX|\._|\.DS_Store)", name))
    return {str(each) for path in kept for each in (path, *path.parents)} - {"."}


def _listing(archive: Path) -> list[str]:
    try:
        if archive.suffix.lower() == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                return zipped.namelist()[:MOST_MEMBERS]
        if archive.stat().st_size > _LARGEST_TAR:
            return []
        with tarfile.open(archive) as packed:
            return [member.name for member in islice(packed, MOST_MEMBERS)]
    except (OSError, EOFError, ValueError, zipfile.BadZipFile, tarfile.TarError):
        return []
