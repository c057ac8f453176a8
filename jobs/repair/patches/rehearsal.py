"""What a patch would do, worked out in a scratch folder.

Git sees one file at a time under a fixed name, and so neither a patch's paths nor a repository's config.
"""

import codecs
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from jobs.repair.patches.files import PLAIN, File, read_file
from jobs.repair.patches.fitting import fitted
from jobs.repair.patches.reading import Hunk, Section, paths_in
from projects.sources.git import git


class DoesNotApply(Exception):
    """The message says where and why."""


@dataclass(frozen=True)
class Change:
    path: str
    before: File | None
    after: File | None


def changes_of(root: Path, sections: list[Section]) -> list[Change]:
    before = {path: _regular_file(root, path) for path in paths_in(sections)}
    files = dict(before)
    with tempfile.TemporaryDirectory() as scratch:
        for section in sections:
            _apply(section, files, Path(scratch))
    folders = {folder.as_posix() for path in files for folder in Path(path).parents}
    if both := folders & files.keys():
        raise DoesNotApply(f"{min(both)} would be both a file and a folder.")
    return [Change(path, before[path], files[path]) for path in files if files[path] != before[path]]


def _regular_file(root: Path, path: str) -> File | None:
    if (root / path).exists() and not (root / path).is_file():
        raise DoesNotApply(f"{path} is not a regular file.")
    if blocking := next((each for each in Path(path).parents if (root / each).is_file()), None):
        raise DoesNotApply(f"{blocking.as_posix()} is a file, not a folder.")
    return read_file(root / path)


def _apply(section: Section, files: dict[str, File | None], scratch: Path) -> None:
    old, new = section.old, section.new
    source = files[old] if old else File(b"")
    # `diff -N` marks a new file only by a hunk that starts at line 0.
    if source is None and [hunk.start for hunk in section.hunks] == [0]:
        source = File(b"")
    if source is None:
        raise DoesNotApply(f"There is no {old}. Check that the patch was made from this folder.")
    if new and new != old and files[new]:
        raise DoesNotApply(f"{new} is there already.")
    content = _patched(source.content, section.hunks, scratch) if section.hunks else source.content
    if content is None or (content and new is None):
        raise DoesNotApply(
            f"{old or new} does not hold the lines that the patch expects. "
            "It may be applied already, or made for another version."
        )
    if old and "copy from" not in section.fields:
        files[old] = None
    if new:
        files[new] = File(content, _mode(section, source.mode if old else PLAIN))


def _mode(section: Section, mode: int) -> int:
    stated = section.fields.get("new mode") or section.fields.get("new file mode")
    if stated is None:
        return mode
    return mode | (mode & 0o444) >> 2 if stated.endswith("755") else mode & ~0o111


def _patched(content: bytes, hunks: list[Hunk], scratch: Path) -> bytes | None:
    if (exact := _git_apply(content, hunks, scratch)) is not None:
        return exact
    text = content.removeprefix(codecs.BOM_UTF8)
    result = _git_apply(text, fitted(hunks, text), scratch)
    return codecs.BOM_UTF8 + result if result and text != content else result


def _git_apply(content: bytes, hunks: list[Hunk], scratch: Path) -> bytes | None:
    (scratch / "file").write_bytes(content)
    diff = b"--- a/file\n+++ b/file\n" + b"".join(hunk.header + b"".join(hunk.lines) for hunk in hunks)
    settings = ("-c", f"core.attributesFile={os.devnull}")
    done = git(*settings, "apply", "--whitespace=nowarn", cwd=scratch, stdin=diff)
    return (scratch / "file").read_bytes() if done.ok else None
