"""Files that a command is given to read."""

import sys
from collections.abc import Iterator
from pathlib import Path

from audit.errors import UserError
from projects.text import decode

MAX_TEXT_BYTES = 8 * 2**20
_CHUNK = 2**20


def chunks_of(name: str) -> Iterator[bytes]:
    """A file's content, or standard input's for `-`."""
    try:
        with sys.stdin.buffer if name == "-" else Path(name).open("rb") as file:
            yield from iter(lambda: file.read(_CHUNK), b"")
    except OSError as error:
        raise UserError(
            "file_unreadable", f"{name} can't be read: {error.strerror}. Check the path."
        ) from None


def bytes_of(name: str) -> bytes:
    content = bytearray()
    for chunk in chunks_of(name):
        content += chunk
        if len(content) > MAX_TEXT_BYTES:
            limit = MAX_TEXT_BYTES // 2**20
            raise UserError("file_too_large", f"{name} is over {limit} MiB. Check that it is the right file.")
    return bytes(content)


def text_of(name: str) -> str:
    return decode(bytes_of(name))
