"""Walking, copying, hashing and removing trees, never through a symlink."""

import hashlib
import os
import shutil
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from audit.digests import file_digest


def walk(
    root: Path, skip: Callable[[os.DirEntry[str]], bool] = lambda entry: False
) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """Everything below `root` that is not a folder, with its POSIX path from there."""
    pending = [("", str(root))]
    while pending:
        prefix, folder = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = sorted(listing, key=lambda entry: entry.name)
        except OSError:  # A run may leave a folder unreadable, or remove it meanwhile.
            continue
        for entry in entries:
            if skip(entry):
                continue
            if entry.is_dir(follow_symlinks=False):
                pending.append((f"{prefix}{entry.name}/", entry.path))
            else:
                yield prefix + entry.name, entry


def copy_file(source: Path, dest: Path) -> None:
    """Copy a file with its dates, or a symlink as it is. The copy is writable."""
    dest.parent.mkdir(parents=True, exist_ok=True)
    if source.is_symlink():
        dest.symlink_to(source.readlink())
        return
    status = source.stat()
    shutil.copyfile(source, dest)
    dest.chmod(0o755 if status.st_mode & stat.S_IXUSR else 0o644)
    os.utime(dest, ns=(status.st_atime_ns, status.st_mtime_ns))


def remove_tree(path: Path) -> None:
    """Remove whatever is at `path`, read-only parts too."""
    if path.is_symlink() or path.is_file():
        path.unlink()
    elif path.exists():
        try:
            shutil.rmtree(path)
        except PermissionError:
            _make_writable(path)
            shutil.rmtree(path)


def tree_digest(root: Path) -> str:
    """A digest of the names and contents below `root`. A symlink counts by what it says."""
    digest = hashlib.sha256()
    for name, _ in walk(root):
        path = root / name
        content = f"-> {path.readlink()}" if path.is_symlink() else file_digest(path)
        digest.update(os.fsencode(f"{name}\0{content}\0"))
    return digest.hexdigest()


def _make_writable(root: Path) -> None:
    root.chmod(0o700)
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in folders + files):
            if not path.is_symlink():
                path.chmod(0o700)
