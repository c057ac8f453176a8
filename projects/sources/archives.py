"""Unpacking zip and tar archives that nobody vouches for."""

import lzma
import os
import re
import shutil
import stat
import tarfile
import time
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PureWindowsPath
from typing import IO, Literal

from audit.errors import UserError
from projects.sources.files import copy_file
from projects.sources.paths import inside

LARGEST_ARCHIVE = 2**30
LARGEST_UNPACKED = 4 * 2**30
MOST_MEMBERS = 100_000
ARCHIVE_SUFFIX = re.compile(r"\.(zip|tgz|tbz2?|txz|tar(\.(gz|bz2|xz))?)$", re.IGNORECASE)
_LEFT_OUT = {".git", "__macosx", ".ds_store"}
_UTF8_NAME = 0x800
_USE_FOLDER = "Unpack it yourself, and add the folder."
# RuntimeError is zipfile's word for an encrypted member or an unknown compression.
_DAMAGE = (tarfile.TarError, zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, RuntimeError)

Kind = Literal["file", "folder", "symlink", "hardlink", "special"]


@dataclass(frozen=True)
class Member:
    name: str
    kind: Kind
    size: int
    mode: int
    modified: float
    target: str
    open: Callable[[], IO[bytes] | None]


def check_archive(path: Path) -> None:
    """The checks that need no unpacking."""
    if path.stat().st_size > LARGEST_ARCHIVE:
        raise _too_large(f"{path.name} is larger than {LARGEST_ARCHIVE / 2**30:g} GiB.")
    with _reading(path):
        if not (path.is_file() and (zipfile.is_zipfile(path) or tarfile.is_tarfile(path))):
            raise UserError(
                "bad_archive",
                f"{path.name} is not a complete zip or tar archive. "
                "Download it again, or give the project's folder.",
            )


def unpack(archive: Path, scratch: Path) -> Path:
    """Unpack into `scratch`, and return the project's root: the single top folder, if there is one."""
    check_archive(archive)
    scratch.mkdir()
    with _reading(archive), _members(archive) as listing:
        members = _vetted(listing)
        for member in members:
            _write(member, scratch)
        # Links come last, so that no file is written through one.
        links = [member for member in members if member.kind == "symlink"]
        for member in links:
            _link(member, scratch)
    tops = list(scratch.iterdir())
    root = tops[0] if len(tops) == 1 and tops[0].is_dir() and not tops[0].is_symlink() else scratch
    for member in links:
        _check_link(member, scratch, root)
    return root


@contextmanager
def _reading(archive: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, OSError, ValueError) as error:
        raise UserError(
            "bad_archive", f"{archive.name} can't be unpacked ({error}). Download or pack it again."
        ) from error


@contextmanager
def _members(archive: Path) -> Iterator[Iterable[Member]]:
    # Tar first: one that ends with a zip file passes for a zip.
    if tarfile.is_tarfile(archive):
        with tarfile.open(archive) as tar:
            yield (_tar_member(tar, info) for info in tar)
    else:
        with zipfile.ZipFile(archive) as zipped:
            yield (_zip_member(zipped, info) for info in zipped.infolist())


def _tar_member(tar: tarfile.TarFile, info: tarfile.TarInfo) -> Member:
    kinds: dict[bytes, Kind] = {
        tarfile.DIRTYPE: "folder",
        tarfile.SYMTYPE: "symlink",
        tarfile.LNKTYPE: "hardlink",
    }
    kind = "file" if info.isfile() else kinds.get(info.type, "special")
    opener = partial(tar.extractfile, info)
    return Member(info.name, kind, info.size, info.mode, info.mtime, info.linkname, opener)


def _zip_member(zipped: zipfile.ZipFile, info: zipfile.ZipInfo) -> Member:
    name, mode = info.filename, info.external_attr >> 16
    if not info.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # Many packers write UTF-8 and don't say so.
            name = name.encode("cp437").decode()
    kinds: dict[int, Kind] = {0: "file", stat.S_IFREG: "file", stat.S_IFLNK: "symlink"}
    kind = "folder" if name.endswith(("/", "\\")) else kinds.get(stat.S_IFMT(mode), "special")
    target = ""
    if kind == "symlink":
        with zipped.open(info) as file:
            target = os.fsdecode(file.read(4096))
    modified = time.mktime((*info.date_time, 0, 0, -1))
    return Member(name, kind, info.file_size, mode, modified, target, partial(zipped.open, info))


def _vetted(listing: Iterable[Member]) -> list[Member]:
    members, sizes, total = [], dict[str, int](), 0
    for count, member in enumerate(listing, 1):
        name = _safe_name(member.name)
        if member.kind == "special":
            raise _unsafe(member.name, "is a device or a pipe")
        if member.kind == "hardlink" and _safe_name(member.target) not in sizes:
            raise _unsafe(member.name, "links to no file of the archive")
        sizes[name] = sizes[_safe_name(member.target)] if member.kind == "hardlink" else member.size
        total += sizes[name]
        if count > MOST_MEMBERS:
            raise _too_large(f"The archive holds more than {MOST_MEMBERS:,} files.")
        if total > LARGEST_UNPACKED:
            raise _too_large(f"The archive unpacks to more than {LARGEST_UNPACKED / 2**30:g} GiB.")
        if name and _LEFT_OUT.isdisjoint(name.lower().split("/")) and not Path(name).name.startswith("._"):
            members.append(member)
    return members


def _safe_name(name: str) -> str:
    path = PureWindowsPath(name)
    if path.anchor or ".." in path.parts:
        raise _unsafe(name, "leads outside the archive")
    return "/".join(path.parts)


def _write(member: Member, root: Path) -> None:
    path = root / _safe_name(member.name)
    if member.kind == "folder":
        path.mkdir(parents=True, exist_ok=True)
    elif member.kind == "hardlink":
        copy_file(root / _safe_name(member.target), path)
    elif member.kind == "file" and (content := member.open()):
        path.parent.mkdir(parents=True, exist_ok=True)
        with content, path.open("wb") as file:
            shutil.copyfileobj(content, file)
        path.chmod(0o755 if member.mode & stat.S_IXUSR else 0o644)
        with suppress(OverflowError, ValueError):
            os.utime(path, (member.modified, member.modified))


def _link(member: Member, root: Path) -> None:
    path = root.resolve() / _safe_name(member.name)
    if os.path.realpath(path.parent) != str(path.parent):
        raise _unsafe(member.name, "lies behind a link")
    if PureWindowsPath(member.target).anchor:
        raise _unsafe(member.name, "is a link that leads outside the archive")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(member.target)


def _check_link(member: Member, scratch: Path, root: Path) -> None:
    try:
        inside(root, (scratch / _safe_name(member.name)).relative_to(root).as_posix())
    except UserError:
        raise _unsafe(member.name, "is a link that leads outside the archive") from None


def _unsafe(name: str, fault: str) -> UserError:
    message = f"The archive's entry {name[:200]!r} {fault}. Pack the project again without it."
    return UserError("unsafe_archive", message)


def _too_large(cause: str) -> UserError:
    return UserError("archive_too_large", f"{cause} {_USE_FOLDER}")
