"""Masking secrets in a stream of bytes, wherever the reads happen to cut it."""

import os
import re
from collections.abc import Iterable, Iterator

MASK = b"***"

_USER_INFO = rb"[^\s/?#\"<>]{1,2048}"
_URL_CREDENTIALS = re.compile(rb"://(" + _USER_INFO + rb")@")
_UNFINISHED_URL = re.compile(rb"://(" + _USER_INFO + rb")\Z")
_CONTEXT = len(b"://")


class Masker:
    """Holds back only an end that could still become a secret, so that ordinary output is never late."""

    def __init__(self, secrets: Iterable[str]) -> None:
        self._secrets = {os.fsencode(secret.strip()) for secret in secrets} - {b""}
        self._buffer = b""
        self._released = 0
        """How much of the buffer has been given out, plain or masked."""

    def feed(self, chunk: bytes) -> bytes:
        self._buffer += chunk
        return self._release(min(self._possible_starts(), default=len(self._buffer)))

    def finish(self) -> bytes:
        return self._release(len(self._buffer))

    def _release(self, limit: int) -> bytes:
        pieces, position = [], self._released
        for start, end in sorted(self._matches()):
            if start >= limit:
                break
            if start >= position:
                pieces += [self._buffer[position:start], MASK]
            position = max(position, end)
        pieces.append(self._buffer[position:limit])
        dropped = max(0, limit - _CONTEXT)
        self._buffer, self._released = self._buffer[dropped:], max(position, limit) - dropped
        return b"".join(pieces)

    def _matches(self) -> Iterator[tuple[int, int]]:
        for secret in self._secrets:
            start = -1
            while (start := self._buffer.find(secret, start + 1)) >= 0:
                yield start, start + len(secret)
        if b"@" in self._buffer:
            yield from (match.span(1) for match in _URL_CREDENTIALS.finditer(self._buffer))

    def _possible_starts(self) -> Iterator[int]:
        size = len(self._buffer)
        for secret in self._secrets:
            start = max(0, size - len(secret) + 1) - 1
            while (start := self._buffer.find(secret[:1], start + 1)) >= 0:
                if secret.startswith(self._buffer[start:]):
                    yield start
                    break
        if url := _UNFINISHED_URL.search(self._buffer, max(0, size - 4096)):
            yield url.start(1)
