"""Carrying out a plan's arrangements in a fresh clone. Nothing is ever written outside it."""

import bz2
import gzip
import hashlib
import lzma
import os
import posixpath
import tempfile
import zlib
from collections import deque
from collections.abc import Callable
from io import BufferedIOBase
from itertools import islice
from pathlib import Path

from audit.digests import file_digest
from audit.errors import UserError
from jobs.planning.facts import Arrangement
from projects.scan.tree import folder_of, is_inside, join
from projects.sources.archives import ARCHIVE_SUFFIX, LARGEST_UNPACKED, unpack
from projects.sources.files import copy_file, walk
from projects.sources.paths import inside

MOST_LINKS = 20_000
MOST_HASHED_FILES = 20_000
MOST_HASHED_BYTES = 2**30
_DECOMPRESSORS: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}


def arrange(tree: Path, arrangement: Arrangement) -> None:
    """The source of an `unpack` may go on into the archive, as `data.zip/top`, to take only that folder."""
    tree, path = tree.resolve(), join(".", arrangement.path)
    if not is_inside(path) or "\0" in path:
        raise UserError(
            "path_outside", f"{path[:200]!r} is outside the repository. Give a path from its root."
        )
    if arrangement.kind == "folder":
        _own_folder(tree, path)
    elif arrangement.kind == "unpack":
        _unpack(tree, arrangement.source, path)
    elif arrangement.kind == "alias":
        _alias(tree, inside(tree, arrangement.source), path)
    else:
        _link_data(tree, Path(arrangement.source), path)


def data_digest(source: Path) -> str:
    """SHA-256 of names, sizes and contents. It starts with `partial:` if a limit left something out."""
    if source.is_file() and source.stat().st_size <= MOST_HASHED_BYTES:
        return file_digest(source)
    names = [name for name, _ in islice(walk(source), MOST_HASHED_FILES + 1)] if source.is_dir() else ["."]
    digest, room, whole = hashlib.sha256(), MOST_HASHED_BYTES, len(names) <= MOST_HASHED_FILES
    for name in names[:MOST_HASHED_FILES]:
        path = source / name
        size = path.stat().st_size if path.is_file() else 0
        if read := size <= room and path.is_file() and os.access(path, os.R_OK):
            room -= size
        whole = whole and read
        digest.update(os.fsencode(f"{name}\0{size}\0{file_digest(path) if read else ''}\0"))
    return digest.hexdigest() if whole else f"partial:{digest.hexdigest()}"


def _own_folder(tree: Path, path: str) -> Path:
    """A real folder of the clone at `path`. A link that leads out becomes a folder of links."""
    folder = tree
    for name in Path(path).parts:
        folder /= name
        target = Path(os.path.realpath(folder))
        if target.is_relative_to(tree) and not target.is_symlink():
            folder = target
        else:
            folder.unlink()
            folder.mkdir()
            for entry in target.iterdir() if target.is_dir() else ():
                (folder / entry.name).symlink_to(entry)
        if folder.is_file():
            raise UserError(
                "path_taken", f"{path} can't be a folder, since {name} is a file. Give another path."
            )
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _place(tree: Path, path: str) -> Path:
    return _own_folder(tree, folder_of(path)) / posixpath.basename(path)


def _alias(tree: Path, source: Path, path: str) -> None:
    place = _place(tree, path)
    if source.is_dir() and place.is_dir():
        for entry in source.iterdir():
            _alias(tree, entry, join(path, entry.name))
    elif not place.exists():
        place.unlink(missing_ok=True)
        place.symlink_to(os.path.relpath(source, place.parent))


def _link_data(tree: Path, source: Path, path: str) -> None:
    """Real folders of links to files: the repository's other files stay, and the run can add its own."""
    if source.is_file() and (tree / path).is_dir():
        path = join(path, source.name)
    pending, room = deque([(source, path)]), MOST_LINKS
    while pending:
        entry, path = pending.popleft()
        place = _place(tree, path)
        if not place.is_dir():
            place.unlink(missing_ok=True)
        below = list(entry.iterdir()) if entry.is_dir() and os.access(entry, os.R_OK) else None
        # A link in the data is not entered, since it may lead in a circle.
        may_enter = entry == source or not entry.is_symlink()
        if below is not None and (place.is_dir() or (may_enter and len(below) <= room)):
            _own_folder(tree, path)
            room -= len(below)
            pending += [(each, join(path, each.name)) for each in below]
        elif not place.is_dir():
            place.symlink_to(entry)


def _unpack(tree: Path, source: str, into: str) -> None:
    """The repository's own files are never replaced."""
    whole = inside(tree, source)
    archive = next((each for each in (whole, *whole.parents) if each.is_file()), whole)
    with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
        unpacked = Path(scratch) / "unpacked"
        if ARCHIVE_SUFFIX.search(archive.name):
            unpack(archive, unpacked)
        else:
            _decompress(archive, unpacked / archive.stem)
        for name, entry in walk(unpacked / whole.relative_to(archive)):
            place = _place(tree, join(into, name))
            if entry.is_file() and not place.exists():
                place.unlink(missing_ok=True)
                copy_file(Path(entry.path).resolve(), place)


def _decompress(archive: Path, dest: Path) -> None:
    dest.parent.mkdir()
    try:
        with _DECOMPRESSORS[archive.suffix.lower()](archive) as packed, dest.open("wb") as file:
            while chunk := packed.read(2**20):
                if file.write(chunk) and file.tell() > LARGEST_UNPACKED:
                    limit = f"{archive.name} unpacks to more than {LARGEST_UNPACKED / 2**30:g} GiB."
                    raise UserError("archive_too_large", f"{limit} Unpack it yourself, and link it in.")
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise UserError(
            "bad_archive", f"{archive.name} can't be unpacked ({error}). Get it again."
        ) from error
