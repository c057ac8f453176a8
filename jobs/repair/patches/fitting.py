"""Hunks respelt in a file's own line ends and encoding, so that nothing outside the change moves."""

import codecs
import tokenize
from contextlib import suppress
from dataclasses import replace
from io import BytesIO

from jobs.repair.patches.reading import Hunk
from projects.text import detect_encoding


def fitted(hunks: list[Hunk], content: bytes) -> list[Hunk]:
    """`content` has no byte-order mark. A hunk that is found nowhere is left for git to refuse."""
    lines, encoding = BytesIO(content).readlines(), _encoding_of(content)
    bare = [line.rstrip(b"\r\n") for line in lines]
    return [_fit(_recoded(hunk, encoding), lines, bare) for hunk in hunks]


def _encoding_of(content: bytes) -> str:
    with suppress(SyntaxError):
        if (declared := tokenize.detect_encoding(BytesIO(content).readline)[0]) != "utf-8":
            return declared
    return detect_encoding(content)


def _recoded(hunk: Hunk, encoding: str) -> Hunk:
    lines = [line[:1] + line[1:].removeprefix(codecs.BOM_UTF8) for line in hunk.lines]
    with suppress(UnicodeError, LookupError):
        lines = [line.decode().encode(encoding) for line in lines]
    return replace(hunk, lines=lines)


def _fit(hunk: Hunk, lines: list[bytes], bare: list[bytes]) -> Hunk:
    wanted = [line[1:].rstrip(b"\r\n") for line in hunk.lines if line[:1] in b" -"]
    places = (
        at for at, line in enumerate(bare) if [line] == wanted[:1] and bare[at : at + len(wanted)] == wanted
    )
    start = min(places, key=lambda at: abs(at + 1 - hunk.start), default=None)
    if start is None:
        return hunk
    originals = iter(lines[start:])
    ending = _ending(lines[start]) or _ending(lines[0]) or b"\n"
    respelt = []
    for line, following in zip(hunk.lines, [*hunk.lines[1:], b""], strict=True):
        if line[:1] in b" -":
            original = next(originals)
            ending = _ending(original) or ending
            respelt.append(line[:1] + original.removesuffix(b"\n") + b"\n")
        else:
            unended = line.startswith(b"\\") or following.startswith(b"\\")
            respelt.append(line.rstrip(b"\r\n") + (b"\n" if unended else ending))
    return replace(hunk, lines=respelt)


def _ending(line: bytes) -> bytes:
    return next(ending for ending in (b"\r\n", b"\n", b"") if line.endswith(ending))
