"""This machine, as one of its interpreters sees it. Nothing is installed."""

import contextlib
import json
import os
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from audit.errors import UserError
from jobs.diagnosis.facts import Framework, Machine
from jobs.diagnosis.machine.builds import frameworks_in
from jobs.diagnosis.machine.cuda import cuda_of_driver
from jobs.diagnosis.machine.packages import Listed
from jobs.diagnosis.machine.smi import card, read_smi
from jobs.environments.facts import Environment, Hardware
from jobs.environments.hardware import ask_nvidia_smi
from jobs.environments.interpreters import installed_packages
from projects import platforms, process

Report = dict[str, Any]

TIMEOUT = 90.0
"""Seconds. A framework on a network disk takes most of a minute to import."""

SCRIPT = Path(__file__).with_name("probe_script.py")

_LONGEST_ERROR = 500


def default_interpreter() -> str:
    """The Python that the user's shell would start. RunFix's own counts only if it is the activated one."""
    own = platforms.venv_bin(Path(sys.prefix)).resolve() if sys.prefix != sys.base_prefix else None
    activated = os.environ.get("VIRTUAL_ENV")
    if activated and platforms.venv_bin(Path(activated)).resolve() == own:
        own = None
    # A relative entry might mean the repository.
    folders = [each for each in map(Path, os.get_exec_path()) if each.is_absolute() and each.resolve() != own]
    for folder in folders:
        for name in ("python", "python3"):
            if found := shutil.which(folder / name):
                return str(found)
    raise UserError("interpreter_missing", "There is no Python on PATH. Name one with --python.")


def probe(executable: str | Path, timeout: float = TIMEOUT) -> Machine:
    found = shutil.which(os.path.expanduser(executable))  # noqa: PTH111 (`Path` raises on an unknown ~user)
    if not found:
        raise UserError(
            "interpreter_missing", f"There is no executable at {executable}. Give the path of a Python."
        )
    lines, finished = _run_script(Path(found).absolute(), timeout)
    if not lines:
        raise UserError(
            "not_an_interpreter",
            f"{executable} did not answer as Python does. Give the path of a working Python.",
        )
    facts = lines[0]
    packages = installed_packages(list(map(Path, facts.pop("path"))))
    listed = {"packages": packages, "frameworks": _frameworks(packages, facts["platform"])}
    return with_reports(_gpus().model_copy(update=facts | listed), lines, hung=finished.exit_code is None)


def reports_in(lines: Iterable[str]) -> Iterator[Report]:
    """What RunFix's scripts said, among whatever a framework printed."""
    for line in lines:
        if line.startswith('{"runfix": {'):
            with contextlib.suppress(ValueError):  # A crash may cut a line short.
                yield json.loads(line)["runfix"]


def with_reports(machine: Machine, reports: list[Report], *, hung: bool) -> Machine:
    """What a framework says of itself has the last word over what its package shows."""
    frameworks = {each.name: each for each in machine.frameworks}
    for name, report in {each["name"]: each for each in reports if "name" in each}.items():
        if not report.get("absent"):
            frameworks[name] = _reported(frameworks.get(name, Framework(name=name)), report, hung)
    return machine.model_copy(update={"frameworks": list(frameworks.values())})


def machine_of(environment: Environment, hardware: Hardware) -> Machine:
    """The machine of a run, from what was recorded of it."""
    driver = hardware.gpus[0].driver if hardware.gpus else None
    return Machine(
        python=environment.version,
        executable=str(environment.python),
        platform=hardware.platform,
        packages=environment.packages,
        frameworks=_frameworks(environment.packages, hardware.platform),
        gpus=[card(gpu.name, gpu.memory_mb) for gpu in hardware.gpus],
        driver=driver,
        driver_cuda=cuda_of_driver(driver) if driver else None,
    )


def _frameworks(packages: dict[str, str], platform: str) -> list[Framework]:
    listed = [Listed(name, version) for name, version in packages.items()]
    return frameworks_in(listed, linux=platform.startswith("Linux"))


def _run_script(python: Path, timeout: float) -> tuple[list[Report], process.Finished]:
    """From an empty folder and without PYTHONPATH, so that no repository's code can be imported."""
    env = {
        name: value
        for name, value in os.environ.items()
        if name == "PYTHONUSERBASE" or not name.startswith(("RUNFIX_", "PYTHON"))
    }
    with tempfile.TemporaryDirectory(prefix="runfix-probe-") as folder:
        output = Path(folder, "report.jsonl")
        output.touch()
        finished = process.run([python, "-B", SCRIPT, output], env=env, cwd=Path(folder), timeout=timeout)
        return list(reports_in(output.read_text(encoding="utf-8").splitlines())), finished


def _reported(listed: Framework, report: Report, hung: bool) -> Framework:
    if report.get("importing"):
        report = {
            "import_error": "The import did not finish in time." if hung else "The import crashed Python."
        }
    if error := report.get("import_error"):
        return listed.model_copy(update={"import_error": error[:_LONGEST_ERROR]})
    cuda = None if report["cpu_only"] else report["cuda"] or listed.cuda
    return Framework.model_validate(report | {"cuda": cuda})


def _gpus() -> Machine:
    answer = ask_nvidia_smi()
    if machine := read_smi(answer.out + answer.err):
        return machine
    return Machine() if shutil.which("nvidia-smi") else Machine(gpus=[])
