"""Telling uncommitted work from noise, and keeping it as a diff."""

import hashlib
import os
import re
from pathlib import Path

from audit.digests import file_digest
from projects.sources.commits import EXECUTABLE_MODE, Commit
from projects.sources.files import copy_file, walk
from projects.sources.git import checked, git

LARGEST_COMPARED = 16 * 2**20
_LFS_POINTER = re.compile(rb"\Aversion https://git-lfs\S+\s+oid sha256:([0-9a-f]{64})")


def is_identical(commit: Commit, name: str, path: Path) -> bool:
    expected = commit.files[name].object_id
    if path.is_symlink():
        return _blob_id(commit, os.fsencode(path.readlink())) == expected
    start = hashlib.new(commit.algorithm, b"blob %d\0" % path.stat().st_size)
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: start).hexdigest() == expected


def differs_in_line_ends(commit: Commit, name: str, path: Path) -> bool:
    if path.is_symlink() or path.stat().st_size > LARGEST_COMPARED:
        return False
    content = path.read_bytes()
    unix = content.replace(b"\r\n", b"\n")
    variants = (_blob_id(commit, unix), _blob_id(commit, unix.replace(b"\n", b"\r\n")))
    return b"\0" not in content and commit.files[name].object_id in variants


def is_lfs_content(commit: Commit, name: str, path: Path) -> bool:
    """Whether the commit holds a Git LFS pointer to just this content."""
    pointer = _LFS_POINTER.match(commit.content(name))
    return pointer is not None and not path.is_symlink() and pointer[1].decode() == file_digest(path)


class Diff:
    """Gathers both sides of each change in two folders, for git to compare."""

    def __init__(self, scratch: Path) -> None:
        self._scratch = scratch
        for side in "ab":
            (scratch / side).mkdir(parents=True)

    def add(self, name: str, old: bytes | None, new: Path | None, mode: str = "") -> None:
        before, after = self._scratch / "a" / name, self._scratch / "b" / name
        if new:
            copy_file(new, after)
        if old is not None:
            before.parent.mkdir(parents=True, exist_ok=True)
            before.write_bytes(old)
            executable = os.access(after, os.X_OK) if new else mode == EXECUTABLE_MODE
            before.chmod(0o755 if executable else 0o644)

    def text(self) -> bytes:
        """Where the changes are large, binary and big files are named but not spelled out."""
        size = sum(entry.stat(follow_symlinks=False).st_size for _, entry in walk(self._scratch))
        options = ["--no-index", "--no-prefix", "--no-renames"] + ["--binary"] * (size <= LARGEST_COMPARED)
        threshold = f"core.bigFileThreshold={LARGEST_COMPARED}"
        done = git("-c", threshold, "diff", *options, "a", "b", cwd=self._scratch)
        return done.stdout if done.exit_code == 1 else checked(done)


def _blob_id(commit: Commit, content: bytes) -> str:
    return hashlib.new(commit.algorithm, b"blob %d\0" % len(content) + content).hexdigest()
