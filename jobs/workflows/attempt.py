"""One try of the experiment: a fresh clone, the preparation steps, the command, and what came of it."""

from collections.abc import Sequence

from audit.chain import evidence_file
from audit.evidence import EvidenceFile, file_digest
from jobs.diagnosis.machine.probe import machine_of
from jobs.engine.halts import Stop
from jobs.engine.journal import Journal
from jobs.engine.permissions import permit
from jobs.engine.standing import publish
from jobs.engine.supervised import describe_ending, succeeded, supervise
from jobs.engine.trail import note
from jobs.environments.facts import Environment
from jobs.environments.hardware import describe_hardware
from jobs.execution.facts import Ending
from jobs.facts import Provenance
from jobs.models import Attempt, Command
from jobs.planning.facts import Plan
from jobs.verdict.assessment import assess
from jobs.workflows import cards
from jobs.workflows.diagnose import explain, told
from jobs.workflows.launching import furnish, job_for
from projects.models import Snapshot
from projects.sources.clones import changes_since, list_files, make_clone
from projects.sources.facts import FileChange
from projects.wording import count

MOST_HASHED_FILES = 200
MOST_HASHED_BYTES = 256 * 2**20


def attempt_experiment(
    journal: Journal, number: int, snapshot: Snapshot, plan: Plan, environment: Environment
) -> Attempt:
    assert plan.command
    name = f"attempt/{number}"
    attempt = open_attempt(journal, name, number, snapshot, environment)
    for index, step in enumerate(plan.prepare, 1):
        permit(journal, f"{name}/prepare/{index}/permit", cards.execute(journal.run, plan))
        job = job_for(attempt, plan, step, Command.Kind.PREPARE, f"Preparation step {index}")
        command, ending = supervise(journal, f"{name}/prepare/{index}", job)
        if not succeeded(ending):
            cause = explain(journal, command, step, machine_of(environment, attempt.provenance.hardware))
            raise Stop(
                "preparation_failed", f"The step `{step.line}` {describe_ending(ending)}. {told(cause)}"
            )

    permit(journal, f"{name}/permit", cards.execute(journal.run, plan))
    before = journal.step(f"{name}/files", dict[str, list[int]], lambda: list_files(attempt.tree))
    job = job_for(attempt, plan, plan.command, Command.Kind.EXPERIMENT, "The experiment")
    command, ending = supervise(
        journal,
        f"{name}/run",
        job,
        lambda started: Attempt.objects.filter(pk=attempt.pk).update(command=started),
    )
    if not journal.done(f"{name}/assess"):
        _assess(journal, f"{name}/assess", attempt, command, ending, changes_since(attempt.tree, before))
    assessment = journal.run.attempts.get(pk=attempt.pk).assessment
    if assessment and (
        assessment.outcome == "failed"
        or (assessment.outcome == "process_exited" and assessment.swallowed_error)
    ):
        cause = explain(journal, command, plan.command, machine_of(environment, attempt.provenance.hardware))
        raise Stop("experiment_failed", told(cause))
    return attempt


def open_attempt(
    journal: Journal, name: str, number: int, snapshot: Snapshot, environment: Environment
) -> Attempt:
    attempt = Attempt(run=journal.run, number=number)

    def clone() -> Provenance:
        furnish(attempt, environment)
        make_clone(snapshot.path, snapshot.state, attempt.tree)
        return _provenance(snapshot, environment)

    def save() -> int:
        attempt.provenance = provenance
        attempt.save()
        summary = f"Made a private clone for attempt {number}"
        note(journal.run, "write.clone", summary, provenance=provenance.model_dump(mode="json"))
        return attempt.pk

    provenance = journal.step(f"{name}/clone", Provenance, clone, "Making a private clone.")
    return journal.run.attempts.get(pk=journal.write(name, int, save))


def _provenance(snapshot: Snapshot, environment: Environment) -> Provenance:
    state = snapshot.state
    return Provenance(
        commit=state.commit,
        branch=state.branch,
        uncommitted=state.uncommitted,
        manifests={each.path: file_digest(snapshot.tree / each.path) for each in snapshot.scan.manifests},
        environment=environment,
        hardware=describe_hardware(),
    )


def _assess(
    journal: Journal, name: str, attempt: Attempt, command: Command, ending: Ending, changes: list[FileChange]
) -> None:
    request = journal.run.request
    publish(journal.run, "Reading the results.")
    assessment = assess(command.log, ending, attempt.tree, changes, request.targets, request.completion_regex)
    evidence = _hashed(attempt, changes)

    def save() -> None:
        attempt.command, attempt.assessment, attempt.changes = command, assessment, changes
        attempt.save()
        note(
            journal.run,
            "write.results",
            f"Attempt {attempt.number} made or changed {count(len(changes), 'file')}",
            evidence=evidence,
            outcome=assessment.outcome,
            comparisons=[
                each.model_dump(include={"claim", "observed", "status"}) for each in assessment.comparisons
            ],
        )

    journal.write(name, None, save)


def _hashed(attempt: Attempt, changes: Sequence[FileChange]) -> list[EvidenceFile]:
    """Smallest first: results are small, and every verification reads these files again."""
    made = [change for change in changes if change.change != "deleted" and change.size <= MOST_HASHED_BYTES]
    made.sort(key=lambda change: change.size)
    return [evidence_file(attempt.tree / change.path) for change in made[:MOST_HASHED_FILES]]
