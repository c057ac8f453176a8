"""Unified diffs of bytes, so that line ends and encodings survive."""

import difflib
import io


def make_diff(path: str, before: bytes | None, after: bytes) -> bytes:
    """`before` is None for a new file."""
    old, new = (io.BytesIO(content or b"").readlines() for content in (before, after))
    source = "/dev/null" if before is None else f"a/{path}"
    lines = difflib.diff_bytes(difflib.unified_diff, old, new, source.encode(), f"b/{path}".encode())
    return b"".join(
        line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines
    )
