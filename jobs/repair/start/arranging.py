"""Carrying out a plan's arrangements in a fresh clone."""

import os
import shutil
import tempfile
from pathlib import Path

from audit.evidence import file_digest
from jobs.planning.facts import Arrangement
from projects.sources.archives import unpack
from projects.sources.files import remove_tree, tree_digest
from projects.sources.paths import inside


def arrange(tree: Path, arrangement: Arrangement) -> None:
    place = inside(tree, arrangement.path)
    if arrangement.kind == "folder":
        place.mkdir(parents=True, exist_ok=True)
    elif arrangement.kind == "unpack":
        with tempfile.TemporaryDirectory(dir=tree.parent) as scratch:
            unpack(inside(tree, arrangement.source), Path(scratch) / "unpacked")
            shutil.copytree(Path(scratch) / "unpacked", place, dirs_exist_ok=True)
    elif arrangement.kind == "alias":
        _link(place, Path(os.path.relpath(inside(tree, arrangement.source), place.parent)))
    else:
        _link(place, Path(arrangement.source))


def data_digest(source: Path) -> str:
    return tree_digest(source) if source.is_dir() else file_digest(source)


def _link(place: Path, target: Path) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    if place.is_dir():
        remove_tree(place)
    place.unlink(missing_ok=True)
    place.symlink_to(target)
