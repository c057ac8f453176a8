"""Unified diffs of bytes, so that line ends and encodings survive."""

import difflib
import io
import os
import re

from jobs.repair.patches.files import File
from jobs.repair.patches.rehearsal import Change


def make_diff(path: str, before: bytes | None, after: bytes | None) -> bytes:
    """`before` is None for a new file, and `after` for a deleted one."""
    old, new = (None if content is None else File(content) for content in (before, after))
    return diff_of(Change(path, old, new))


def diff_of(change: Change) -> bytes:
    """In git's format, and empty if nothing changes."""
    before, after = change.before, change.after
    if before == after:
        return b""
    source, target = _quoted(f"a/{change.path}"), _quoted(f"b/{change.path}")
    old, new = (io.BytesIO(file.content if file else b"").readlines() for file in (before, after))
    lines = difflib.diff_bytes(
        difflib.unified_diff, old, new, _marker(source, before), _marker(target, after)
    )
    body = (line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return b"".join([b"diff --git %s %s\n" % (source, target), _modes(before, after).encode(), *body])


def _modes(before: File | None, after: File | None) -> str:
    old, new = (file.git_mode if file else None for file in (before, after))
    if old and new:
        return "" if old == new else f"old mode {old}\nnew mode {new}\n"
    return f"new file mode {new}\n" if new else f"deleted file mode {old}\n"


def _marker(name: bytes, file: File | None) -> bytes:
    """A tab tells `patch` where a name with spaces ends."""
    return name + b"\t" * (b" " in name) if file else b"/dev/null"


def _quoted(name: str) -> bytes:
    raw = os.fsencode(name)
    escaped = re.sub(rb'[\0-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], raw)
    return raw if escaped == raw else b'"%s"' % escaped
