"""The parts of a log that are worth reading, found in one pass and in bounded memory."""

import codecs
from collections import deque
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

from projects.text import detect_encoding

_BLOCK_BYTES = 32_768
_HEAD_BLOCKS, _TAIL_BLOCKS = 4, 12
_WINDOW_BLOCKS = 3
"""A block with a trigger word, and one on each side."""
_WINDOWS = 3
"""How many are kept from the log's start, and again from its end, for each group of triggers."""
# In groups, so that a word that some log has on every line can't crowd out its tracebacks.
_TRIGGERS = ((b"Traceback",), (b"Error", b"ERROR", b"Killed"))


class _Block(NamedTuple):
    place: int
    first_line: int
    data: bytes


def raw_lines(log: Path) -> Iterator[tuple[int, bytes]]:
    """Numbered lines: all of a short log, else its start, its end and the surroundings of trouble."""
    run: list[_Block] = []
    for block in _chosen(_blocks(log)):
        if run and block.place != run[-1].place + 1:
            yield from _split(run)
            run = []
        run.append(block)
    if run:
        yield from _split(run)


def _split(run: list[_Block]) -> Iterator[tuple[int, bytes]]:
    data = b"".join(block.data for block in run)
    return enumerate(data.removesuffix(b"\n").split(b"\n"), run[0].first_line)


def _blocks(log: Path) -> Iterator[_Block]:
    line = 1
    with log.open("rb") as file:
        encoding = detect_encoding(file.read(_BLOCK_BYTES))
        file.seek(0)
        chunks: Iterable[bytes] = iter(partial(file.read, _BLOCK_BYTES), b"")
        if encoding.startswith(("utf-16", "utf-32")):
            chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))
        for place, data in enumerate(chunks):
            yield _Block(place, line, data)
            line += data.count(b"\n")


def _chosen(blocks: Iterable[_Block]) -> list[_Block]:
    kept: set[_Block] = set()
    tail: deque[_Block] = deque(maxlen=_TAIL_BLOCKS)
    earliest: list[list[list[_Block]]] = [[] for _ in _TRIGGERS]
    latest: list[deque[list[_Block]]] = [deque(maxlen=_WINDOWS) for _ in _TRIGGERS]
    for block in blocks:
        tail.append(block)
        if block.place < _HEAD_BLOCKS:
            kept.add(block)
            continue
        for words, first, last in zip(_TRIGGERS, earliest, latest, strict=True):
            if any(word in tail[-2].data for word in words):
                (first if len(first) < _WINDOWS else last).append(list(tail)[-_WINDOW_BLOCKS:])
    for windows in (*earliest, *latest):
        kept.update(*windows)
    return sorted(kept.union(tail))
