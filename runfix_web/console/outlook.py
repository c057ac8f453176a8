"""Whether the command that is running will end within its time limit."""

import math
from dataclasses import dataclass

from jobs.engine.supervised import running_command
from jobs.execution.progress import Progress, planned_epochs, read_progress
from jobs.models import Command, Run
from jobs.planning.validation import LONGEST_TIMEOUT
from projects.scan.imports import reachable

NEAR_LIMIT = 0.8
MARGIN = 1.25
QUARTER_HOUR = 900


@dataclass(frozen=True)
class Outlook:
    command: Command
    progress: Progress | None
    until_limit: float

    @property
    def seconds_left(self) -> float:
        return min(self.progress.seconds_left or 0, LONGEST_TIMEOUT) if self.progress else 0

    @property
    def overruns(self) -> bool:
        return self.seconds_left > self.until_limit

    @property
    def at_risk(self) -> bool:
        return self.overruns or self.until_limit < self.command.timeout * (1 - NEAR_LIMIT)

    @property
    def extension(self) -> int:
        """Seconds to offer: what it lacks and a margin, or else half as much again."""
        lacking = self.seconds_left * MARGIN - self.until_limit if self.overruns else self.command.timeout / 2
        return min(math.ceil(lacking / QUARTER_HOUR) * QUARTER_HOUR, LONGEST_TIMEOUT)


def outlook_of(run: Run) -> Outlook | None:
    command = running_command(run)
    if command is None:
        return None
    elapsed = command.duration.total_seconds()
    is_experiment = command.kind == Command.Kind.EXPERIMENT
    progress = read_progress(command.log, elapsed, _epochs(run) if is_experiment else None)
    return Outlook(command, progress, max(0, command.timeout - elapsed))


def _epochs(run: Run) -> int | None:
    if not (run.snapshot and run.plan and (command := run.plan.command)):
        return None
    scan = run.snapshot.scan
    paths = reachable(scan, [command.script]) if command.script and command.script in scan.files else []
    files = [scan.files[path] for path in paths if path in scan.files]
    return planned_epochs(command.argv, [argument for file in files for argument in file.arguments])
