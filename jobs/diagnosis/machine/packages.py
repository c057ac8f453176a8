"""A pasted list of installed packages, from pip, uv or conda."""

import json
import re
from dataclasses import dataclass
from urllib.parse import unquote

from packaging.utils import canonicalize_name

from projects.scan.knowledge import table

UNKNOWN_VERSION = ""

_NAME = r"(?P<name>[A-Za-z_][\w.-]*)"
_VERSION = r"(?P<version>\d[\w.!+-]*)"
_PINNED = re.compile(rf"{_NAME}(\[[\w,-]*\])? ?===? ?{_VERSION}(\s*[;#\\].*)?")
_EXPORTED = re.compile(rf"([\w/-]+::)?{_NAME}={_VERSION}(=(?P<build>\S+))?")
_COLUMNS = re.compile(rf"{_NAME}\s+\(?{_VERSION}(\)|, .*\)|\s+(?P<build>\S+)(\s+\S+)?|\s+(/|\w:\\).*)?")
_DIRECT = re.compile(rf"{_NAME} ?@ ?(?P<url>\S+)")
_EDITABLE = re.compile(rf"-e \S+[#&]egg={_NAME}\S*")
_EDITABLE_NOTE = re.compile(r"# Editable .*\((.+==.+)\)")
_CONDA_URL = re.compile(rf"\S+/{_NAME}-(?P<version>\d[\w.!+]*)-(?P<build>[\w.]+?)\.(conda|tar\.bz2)(#\w+)?")
_FORMS = (_PINNED, _EXPORTED, _COLUMNS, _DIRECT, _EDITABLE, _CONDA_URL)
_ARCHIVE = re.compile(r"/[\w.-]+?-(\d[\w.!+]*?)(-[\w.-]+\.whl|\.tar\.gz|\.zip)(#|$)")
_LONGEST_LINE = 1000


@dataclass(frozen=True)
class Listed:
    name: str
    """As the index knows it."""
    version: str
    build: str = ""
    """conda's build string, for a package that conda installed."""


def read_packages(text: str) -> list[Listed]:
    """Prompts, headings and notices around the list are passed over."""
    return _from_json(text) or [each for line in text.splitlines() if (each := _from_line(line))]


def _from_json(text: str) -> list[Listed]:
    start = re.search(r"\[\s*\{", text)
    try:
        rows = json.JSONDecoder().raw_decode(text, start.start())[0] if start else []
        return [_listed(row["name"], str(row["version"]), str(row.get("build_string", ""))) for row in rows]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return []


def _from_line(line: str) -> Listed | None:
    line = line[:_LONGEST_LINE].strip("\ufeff \t").removeprefix("- ").strip()
    if note := _EDITABLE_NOTE.fullmatch(line):
        line = note[1]
    match = next(filter(None, (form.fullmatch(line) for form in _FORMS)), None)
    if not match:
        return None
    parts = match.groupdict(default="")
    version = parts.get("version") or _version_in(parts.get("url", ""))
    # Words and a number are prose, unless they are set in columns.
    if match.re is _COLUMNS and "." not in version and not re.search(r"  |\t", line):
        return None
    return _listed(parts["name"], version, parts.get("build", ""))


def _version_in(url: str) -> str:
    archive = _ARCHIVE.search(unquote(url))
    return archive[1] if archive else UNKNOWN_VERSION


def _listed(name: str, version: str, build: str) -> Listed:
    name = canonicalize_name(name)
    if build in ("pypi_0", "<pip>") or re.search(r"[/\\]", build):
        return Listed(name, version)
    # `conda env export --no-builds` gives no sign of conda but the name.
    from_conda = build or name == "pytorch"
    return Listed(table("distributions")["conda"].get(name, name) if from_conda else name, version, build)
