"""What several strategies need to know of a situation, and the plans that they make of it."""

import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from jobs.diagnosis.causes.files.places import posix
from jobs.planning.entries import SHELL_SUFFIXES, entry_files
from jobs.planning.facts import Arrangement, Plan, PlannedCommand, Repair
from jobs.repair.situation import Situation
from projects.scan.imports import reachable
from projects.scan.knowledge import words_of
from projects.scan.tree import is_inside, join
from projects.text import read_text

MISSING_INPUT = ("dataset_missing", "checkpoint_missing")


@cache
def knowledge() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("knowledge.toml").read_text(encoding="utf-8"))


def has_word(text: str, key: str) -> bool:
    return not set(words_of(text)).isdisjoint(knowledge()["words"][key].split())


def place_of(situation: Situation, spelt: str | None) -> str | None:
    """From the repository's root, a path as the failing command spelt it. None if it lies outside."""
    if not spelt or not situation.step:
        return None
    path, clone = posix(spelt), f"{situation.clone.as_posix()}/" if situation.clone else None
    place = path.removeprefix(clone) if clone and path.startswith(clone) else join(situation.step.cwd, path)
    return place if is_inside(place) and place != "." else None


def code_of(situation: Situation, *steps: PlannedCommand) -> dict[str, str]:
    """The text of the shell scripts and Python files that the steps run."""
    scan, tree = situation.case.scan, situation.case.tree
    scripts = [step.script for step in steps if step.script and step.script.endswith(SHELL_SUFFIXES)]
    reached = reachable(scan, [file for step in steps for file in entry_files(step, scan, tree)])
    return {path: read_text(tree / path) for path in [*scripts, *reached] if (tree / path).is_file()}


def readme_of(situation: Situation) -> str:
    readme = situation.case.scan.readme
    return read_text(situation.case.tree / readme) if readme else ""


def says_data_is_elsewhere(situation: Situation) -> bool:
    """Then whatever resembles the data in the repository is likely to be a stand-in."""
    return bool(re.search(knowledge()["phrases"]["data_elsewhere"], readme_of(situation)))


def arranged(situation: Situation, summary: str, arrangements: list[Arrangement]) -> list[Plan]:
    """No plan, if all of them have been made already."""
    plan = situation.plan
    new = [each for each in dict.fromkeys(arrangements) if each not in plan.arrangements]
    repair = Repair(stage="start", summary=summary)
    return [plan.repaired(repair, arrangements=[*plan.arrangements, *new])] if new else []


def restarted(situation: Situation, summary: str, step: PlannedCommand, **changes: object) -> Plan:
    """The plan with `step` in place of the command that failed."""
    return situation.plan.repaired(
        Repair(stage="start", summary=summary), **situation.with_step(step), **changes
    )
