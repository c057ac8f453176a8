"""What a strategy may look at."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from jobs.diagnosis.case import Case
from jobs.diagnosis.facts import Candidate
from jobs.environments.facts import Environment
from jobs.planning.facts import Plan, PlannedCommand
from jobs.repair.facts import Phase
from projects.home import Home


@dataclass(frozen=True)
class Situation:
    plan: Plan
    case: Case
    """Its tree and scan have the plan's patches, and nothing that a run left behind."""
    home: Home
    cause: Candidate | None = None
    """None before the first attempt, when only foresights are asked."""
    phase: Phase | None = None
    step: PlannedCommand | None = None
    """The command that failed: the plan's own, or one of its preparation steps."""
    environment: Environment | None = None
    clone: Path | None = None
    """Where the attempt ran, as the log's absolute paths have it."""

    def caused_by(self, *kinds: str) -> Candidate | None:
        return self.cause if self.cause and self.cause.kind in kinds else None

    def with_step(self, step: PlannedCommand) -> dict[str, object]:
        """The changes to the plan that put `step` in place of the command that failed."""
        if self.step in self.plan.prepare:
            return {"prepare": [step if each == self.step else each for each in self.plan.prepare]}
        return {"command": step}


Strategy = Callable[[Situation], Iterable[Plan]]
"""Gives `situation.plan.repaired(…)` for each thing worth trying, best first. It changes no file."""
