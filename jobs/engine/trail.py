"""A run's entries in the audit chain."""

from collections.abc import Sequence

from audit.actors import WORKER, Actor
from audit.chain import record
from audit.evidence import EvidenceFile
from jobs.models import Run


def note(
    run: Run,
    action: str,
    summary: str,
    /,
    *,
    actor: Actor = WORKER,
    evidence: Sequence[EvidenceFile] = (),
    **details: object,
) -> None:
    record(
        actor, action, summary, project_id=run.project_id, run_id=run.pk, details=details, evidence=evidence
    )
