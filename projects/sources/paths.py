"""The guard for repository-relative paths that come from users."""

import os
from pathlib import Path, PureWindowsPath

from audit.errors import UserError


def inside(root: Path, relative: str) -> Path:
    """The real path of `relative`, which need not exist. Either separator is understood."""
    if "\0" not in relative and not PureWindowsPath(relative).anchor:
        # Unlike `Path.resolve`, this does not raise on a loop of links.
        path = Path(os.path.realpath(root / relative.replace("\\", "/")))
        # A loop is left unresolved, with whatever follows it, so look again.
        if path.is_relative_to(root.resolve()) and str(path) == os.path.realpath(path):
            return path
    raise UserError(
        "path_outside",
        f"The path {relative[:200]!r} leads outside the repository. Give a path relative to its root.",
    )
