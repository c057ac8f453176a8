"""What a person asks of a run, and the plan that answers it."""

import shlex
from typing import Literal

from jobs.diagnosis.facts import Machine
from jobs.environments.facts import EnvironmentPlan, Wishes
from projects.data import Data, Evidence

Permission = Literal["execution", "install", "write", "network", "untrusted_package"]

DEFAULT_TIMEOUT = 4 * 3600.0


class Inquiry(Data):
    """What a diagnosis is asked about."""

    log: str | None = None
    """The stored copy, relative to `RUNFIX_HOME`."""
    machine: Machine = Machine()
    probe: bool = False


class Request(Data):
    """Whatever is None, the plan works out."""

    revision: str | None = None
    snapshot: int | None = None
    """Use this snapshot, and do not read the source again."""
    command: str | None = None
    cwd: str | None = None
    prepare: list[str] | None = None
    """Command lines that run first, from the repository's root unless they start with `cd`."""
    import_path: list[str] | None = None
    environment: Wishes = Wishes()
    targets: list[str] = []
    completion_regex: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    sandbox: str | None = None
    network: bool = False
    plan_only: bool = False
    inquiry: Inquiry | None = None
    allow: list[Permission] = []
    """Confirmed on the call itself, as `--allow-…` does. Anything else waits for an approval."""


class PlannedCommand(Data):
    argv: list[str]
    cwd: str = "."
    env: dict[str, str] = {}
    script: str | None = None
    evidence: list[Evidence] = []
    cwd_evidence: list[Evidence] = []
    problems: list[Evidence] = []

    @property
    def line(self) -> str:
        """As a person would type it. It is only ever shown: no shell runs it."""
        settings = [f"{name}={shlex.quote(value)}" for name, value in self.env.items()]
        return " ".join([*settings, shlex.join(self.argv)])


class Plan(Data):
    environment: EnvironmentPlan
    installs: bool
    """False when the environment is there already."""
    prepare: list[PlannedCommand] = []
    command: PlannedCommand | None
    import_path: list[str] = []
    import_path_evidence: list[Evidence] = []
    sandbox: str
    cut_down: str | None = None
    warnings: list[Evidence] = []
