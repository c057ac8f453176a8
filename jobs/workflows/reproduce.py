"""Read, plan, ask, build, run, judge."""

from jobs.engine.halts import NeedsPerson, Stop
from jobs.engine.journal import Journal
from jobs.engine.permissions import permit
from jobs.planning.facts import Plan
from jobs.planning.planner import make_plan
from jobs.workflows import cards
from jobs.workflows.attempt import attempt_experiment
from jobs.workflows.environment import provide_environment
from jobs.workflows.scan import read_source
from projects.models import Snapshot, home


def reproduce(journal: Journal) -> None:
    snapshot = read_source(journal)
    plan = _plan(journal, snapshot)
    if plan.command is None:
        raise NeedsPerson("needs_command", "RunFix found no command to run. Name one in the plan.")
    if journal.run.request.plan_only:
        raise Stop("plan_only", "Only a plan was asked for, so nothing was run.")
    for name, action in cards.for_plan(journal.run, plan).items():
        permit(journal, f"permit/{name}", action)
    environment = provide_environment(journal, plan)
    attempt_experiment(journal, 1, snapshot, plan, environment)


def _plan(journal: Journal, snapshot: Snapshot) -> Plan:
    run = journal.run
    plan = journal.step(
        "plan",
        Plan,
        lambda: make_plan(snapshot.scan, snapshot.tree, snapshot.state.history, run.request, home()),
        "Working out the environment and the command.",
    )
    if run.plan is None:
        run.change(plan=plan)
    return plan
