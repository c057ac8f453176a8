"""The project's own modules, where Python does not find them as the author's did."""

from collections.abc import Iterator
from functools import partial
from pathlib import PurePosixPath

from jobs.planning.facts import Plan, Repair
from jobs.repair.patches.diffs import make_diff
from jobs.repair.rewrites.names import move_names
from jobs.repair.rewrites.patching import rewritten
from jobs.repair.situation import Situation
from projects.scan.tree import join


def match_import_case(situation: Situation) -> Iterator[Plan]:
    cause = situation.caused_by("local_import_path")
    if cause and (wrong := cause.remedy.name) and cause.remedy.actual:
        parts = PurePosixPath(cause.remedy.actual.removesuffix("/__init__.py").removesuffix(".py")).parts
        right = ".".join(parts[-wrong.count(".") - 1 :])
        if right.lower() == wrong.lower():
            yield from rewritten(
                situation, f"Imported {wrong} as {right}", partial(move_names, moves={wrong: right})
            )


def mark_as_package(situation: Situation) -> Iterator[Plan]:
    """Without `__init__.py`, a folder loses to any installed package of its name."""
    cause, case = situation.caused_by("local_import_path"), situation.case
    if not (cause and cause.remedy.name and cause.remedy.folder):
        return
    name = cause.remedy.name.partition(".")[0]
    folder = join(cause.remedy.folder, name)
    marker = f"{folder}/__init__.py"
    has_code = any(path.startswith(f"{folder}/") for path in case.scan.files)
    if (
        has_code
        and marker not in case.scan.files
        and not (case.fault and f"named '{name}'" in case.fault.message)
    ):
        diff = make_diff(marker, None, b"# Makes this folder a package, ahead of an installed namesake.\n")
        yield situation.plan.repaired(Repair(stage="source", summary=f"Added {marker}.", diff=diff))
