"""A package's releases on an index, and its wheels read in pieces over HTTP."""

import io
import json
import ssl
from base64 import b64encode
from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from functools import cache
from http.client import HTTPException
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import Request, urlopen

from packaging.utils import parse_sdist_filename, parse_wheel_filename
from packaging.version import Version

from audit.errors import UserError

_BLOCK = 1 << 20
_ATTEMPTS = 3


@dataclass(frozen=True)
class Wheel:
    filename: str
    url: str
    size: int


@dataclass(frozen=True)
class Release:
    version: Version
    day: date
    wheel: Wheel | None


def list_releases(index: str, package: str) -> list[Release]:
    """Final releases, oldest version first. Yanked ones count, since a pin still installs them."""
    page = f"{index.rstrip('/')}/{package}/"
    files = defaultdict(list)
    try:
        for file in json.loads(_get(page, {"Accept": "application/vnd.pypi.simple.v1+json"}))["files"]:
            version = _version_of(file["filename"])
            if version and not version.is_prerelease:
                wheel = Wheel(file["filename"], urljoin(page, file["url"]), file["size"])
                files[version].append((date.fromisoformat(file["upload-time"][:10]), wheel))
    except (ValueError, KeyError):
        raise UserError(
            "index_too_plain",
            f"The index gives no sizes and upload dates for {package}. Use one that serves PEP 700 JSON.",
        ) from None
    return [
        Release(version, min(day for day, _ in found), _best([wheel for _, wheel in found]))
        for version, found in sorted(files.items())
    ]


def _version_of(filename: str) -> Version | None:
    try:
        return (parse_wheel_filename if filename.endswith(".whl") else parse_sdist_filename)(filename)[1]
    except ValueError:
        return None


def _best(files: list[Wheel]) -> Wheel | None:
    """Python 3 parses, and Linux builds leave the fewest modules out."""
    wheels = [file for file in files if file.filename.endswith(".whl")]
    return min(
        wheels,
        key=lambda w: (
            "-cp2" in w.filename or "-py2-" in w.filename,
            "x86_64" not in w.filename.partition("linux")[2],
            w.size,
        ),
        default=None,
    )


class RemoteFile(io.RawIOBase):
    """A wheel as a seekable file, so that `zipfile` fetches only the parts that it reads."""

    def __init__(self, wheel: Wheel) -> None:
        self._wheel = wheel
        self._position = 0
        self._start, self._held = 0, b""

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self._wheel.size)[whence]
        return self._position

    def read(self, size: int = -1) -> bytes:
        total = self._wheel.size
        start, end = self._position, total if size < 0 else min(total, self._position + size)
        if start < self._start or end > self._start + len(self._held):
            first = max(0, min(start, total - _BLOCK))
            last = min(total, max(end, first + _BLOCK)) - 1
            self._held = _get(self._wheel.url, {"Range": f"bytes={first}-{last}"})
            # A server that ignores ranges sends the whole file.
            self._start = 0 if len(self._held) == total else first
        self._position = end
        return self._held[start - self._start : end - self._start]


@cache
def _tls() -> ssl.SSLContext:
    """Shared, because loading the certificates costs more than a request."""
    return ssl.create_default_context()


def _get(url: str, headers: dict[str, str]) -> bytes:
    parts = urlsplit(url)
    login, _, host = parts.netloc.rpartition("@")
    request = Request(parts._replace(netloc=host).geturl(), headers=headers)
    if login:
        request.add_unredirected_header(
            "Authorization", f"Basic {b64encode(unquote(login).encode()).decode()}"
        )
    for _attempt in range(_ATTEMPTS):
        try:
            with urlopen(request, timeout=60, context=_tls()) as response:
                return bytes(response.read())
        except (OSError, HTTPException) as error:
            reason = str(error)
    raise UserError(
        "index_unreachable", f"{request.full_url} failed ({reason}). Check the index and try again."
    )
