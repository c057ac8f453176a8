"""A PNG of a classifier's decision boundary."""

import struct
import zlib
from collections.abc import Callable
from pathlib import Path

SIZE = 128
COLOURS = ((59, 130, 246), (251, 191, 36))


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))


def save(path: Path, probability: Callable[[tuple[float, float]], float]) -> None:
    axis = [2.4 * index / SIZE - 1.2 for index in range(SIZE)]
    pixels = bytearray()
    for y in axis:
        pixels.append(0)
        for x in axis:
            share = probability((x, -y))
            pixels.extend(round(a + (b - a) * share) for a, b in zip(*COLOURS, strict=True))
    header = _chunk(b"IHDR", struct.pack(">IIBBBBB", SIZE, SIZE, 8, 2, 0, 0, 0))
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(
        b"\x89PNG\r\n\x1a\n" + header + _chunk(b"IDAT", zlib.compress(pixels)) + _chunk(b"IEND", b"")
    )
