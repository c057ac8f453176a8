"""One lucky seed is never a reproduction."""

from jobs.models import Attempt
from jobs.planning.facts import PlannedCommand
from jobs.planning.seeding import find_seeding, seeded
from jobs.verdict.targets import parse_target
from projects.models import Snapshot
from projects.scan.facts import Command

_LOOKED_AT = 50


def picked_seed(attempt: Attempt, snapshot: Snapshot) -> tuple[int, int | None] | None:
    """The seed, if a single run was given one that the README does not give, and a run that missed before."""
    command, scan = attempt.plan.command, snapshot.scan
    if command is None or attempt.run.request.seeds > 1 or attempt.run.request.command is None:
        return None
    seeding = find_seeding(command, scan, snapshot.tree, 1)
    typed = seeding.position is not None or seeding.name in command.env
    if not typed or seeding.first is None or any(_words(each) == _words(command) for each in scan.commands):
        return None
    earlier = Attempt.objects.filter(run__snapshot__fingerprint=snapshot.fingerprint, run__lt=attempt.run_id)
    for other in earlier.filter(worked=True, repeat=False).order_by("-pk")[:_LOOKED_AT]:
        if _missed(other, attempt) and (ran := other.plan.command):
            its_seeding = find_seeding(ran, scan, snapshot.tree, 1)
            if _words(seeded(ran, its_seeding, seeding.first)) == _words(command):
                return seeding.first, other.run_id
    return seeding.first, None


def _words(command: PlannedCommand | Command) -> object:
    return sorted(part for word in command.argv for part in word.split("=")), command.env


def _missed(other: Attempt, attempt: Attempt) -> bool:
    compared = other.assessment.comparisons if other.assessment else []
    metrics = [parse_target(text).meaning.metric for text in attempt.run.request.targets]
    return any(
        each.status == "mismatch" and parse_target(each.claim).meaning.metric in metrics for each in compared
    )
