"""The environment of a repository's code: an allow-list, so that no secret reaches it by oversight."""

import os
import sys
import tomllib
from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase
from pathlib import Path

from projects import platforms

_NAMES: dict[str, list[str]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def child_environment(
    *, home: Path, path_first: list[Path], extra: Mapping[str, str], network: bool = False
) -> dict[str, str]:
    """`home` is a scratch folder that stands in for the user's. `extra` has the last word."""
    allowed = _NAMES["always"] + (_NAMES["network"] if network else [])
    inherited = {
        name: value
        for name, value in os.environ.items()
        if _matches(name, allowed) and not _matches(name, _NAMES["never"])
    }
    return {
        "LANG": "en_US.UTF-8" if platforms.IS_MACOS else "C.UTF-8",
        **inherited,
        **dict.fromkeys(("HOME", "USERPROFILE") if platforms.IS_WINDOWS else ("HOME",), str(home)),
        "PATH": os.pathsep.join(dict.fromkeys(map(str, [*path_first, *_host_path()]))),
        "PYTHONUNBUFFERED": "1",
        "PYTHONIOENCODING": "utf-8",
        "PYTHONNOUSERSITE": "1",
        **extra,
    }


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.upper(), pattern) for pattern in patterns)


def _host_path() -> list[Path]:
    """PATH without RunFix's own venv, and without relative entries, which would mean the repository."""
    own = platforms.venv_bin(Path(sys.prefix)).resolve() if sys.prefix != sys.base_prefix else None
    folders = map(Path, os.get_exec_path())
    return [folder for folder in folders if folder.is_absolute() and folder.resolve() != own]
