"""The parts of a plan that the run's first approval may not cover. Each is asked about once."""

import hashlib

from jobs.engine.journal import Journal
from jobs.engine.permissions import permit
from jobs.models import Approval
from jobs.planning.facts import Plan, Repair, own_patch
from jobs.repair.facts import Answer, Need
from jobs.workflows import cards


def cleared(journal: Journal, plan: Plan) -> Plan:
    """The plan as it was approved: a person may have replaced its newest patch."""
    run = journal.run
    untrusted = [wanted.line for wanted in plan.environment.requirements if wanted.trust != "known"]
    if untrusted and plan.installs:
        name = f"permit/packages/{_digest(' '.join(untrusted).encode())}"
        permit(journal, name, cards.untrusted_packages(run, plan, untrusted))
    if plan.network and plan.sandbox != "none":
        permit(journal, "permit/network", cards.network(run, plan))
    repairs = [_cleared_patch(journal, plan, repair) if repair.diff else repair for repair in plan.repairs]
    return plan.model_copy(update={"repairs": repairs})


def _cleared_patch(journal: Journal, plan: Plan, repair: Repair) -> Repair:
    run, replaceable, turn = journal.run, repair.diff == plan.patches[-1], 0
    first = f"patch/{_digest(repair.diff or b'')}"
    while answer := journal.given(f"{first}/replacement/{turn}", Answer):
        repair, turn = own_patch(answer.patch or b""), turn + 1
    name = f"permit/patch/{_digest(repair.diff or b'')}"
    if replaceable and not journal.done(name):
        need = Need(kind="patch", sentence=repair.summary, step=f"{first}/replacement/{turn}")
        run.change(plan=plan, need=need)
    approval = Approval.objects.get(pk=permit(journal, name, cards.patch(run, plan, repair)))
    if run.need and run.need.step.startswith(first):
        run.change(need=None)
    return repair.model_copy(update={"reviewed": not approval.on_call and approval.action.own_card})


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
