"""Diagnoses of small repositories and logs."""

import json
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from jobs.diagnosis.case import Case
from jobs.diagnosis.diagnose import diagnose
from jobs.diagnosis.facts import Machine
from jobs.diagnosis.logs.reader import read_failure
from jobs.diagnosis.machine.pasted import read_machine
from projects.scan.scanner import scan_repository
from projects.sources.facts import History, TreeState
from projects.text import read_text
from tests.repos import write_files

LABELLED = Path(__file__).parents[2] / "cases" / "diagnosis"


def case_of(tree, log=None, machine=None, written=None):
    state = TreeState(commit=None, fingerprint="", history=History(last_code_commit=written))
    failure = read_failure(log, tree) if log else None
    return Case(tree.name, tree, scan_repository(tree), state, machine or Machine(), failure)


def candidates_for(folder, files, log=None, written=None, **machine):
    """Write a repository and a log under `folder`, and diagnose them."""
    tree = write_files(folder / "proj", files)
    log_file = write_files(folder, {"error.log": log}) / "error.log" if log else None
    return diagnose(case_of(tree, log_file, Machine(**machine), written)).candidates


def judge_labelled(folder):
    """The top candidate for a labelled case, and whether it is right."""
    label = json.loads((folder / "case.json").read_text(encoding="utf-8"))
    pasted = [folder / name for name in ("packages.txt", "nvidia-smi.txt")]
    machine = read_machine(*(read_text(path) if path.exists() else None for path in pasted), label["python"])
    top = diagnose(case_of(folder / "repo", folder / "error.log", machine)).candidates[0]
    blamed = not label["package"] or canonicalize_name(label["package"]) == canonicalize_name(
        top.package or ""
    )
    return top, top.kind in label["kinds"] and blamed and _pinned(top.requirement, label["pin"])


def _pinned(requirement, pin):
    if not pin or not requirement:
        return not pin
    admitted = list(
        Requirement(requirement).specifier.filter(pin["accepts"] + pin["rejects"], prereleases=True)
    )
    return admitted == pin["accepts"]
