"""What a path's name tells: code, clutter or a run's output. The knowledge is in names.toml."""

import fnmatch
import os
import re
import tomllib
from pathlib import Path

_KNOWN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
CODE_SUFFIXES: tuple[str, ...] = tuple(_KNOWN["code_suffixes"])
_CLUTTER, _OUTPUT = (
    re.compile("|".join(map(fnmatch.translate, _KNOWN[kind])), re.IGNORECASE)
    for kind in ("clutter", "outputs")
)


def is_clutter(path: Path) -> bool:
    if _CLUTTER.match(path.name):
        return True
    return any(os.path.lexists(path / marker) for marker in _KNOWN["environment_markers"])


def is_output(relative: str) -> bool:
    return any(_OUTPUT.match(part) for part in relative.split("/"))
