"""The plan with its environment worked out again from changed wishes."""

from jobs.environments.planning import plan_environment
from jobs.planning.entries import entry_files
from jobs.planning.facts import Plan, Repair
from jobs.planning.planner import needs_install
from jobs.repair.situation import Situation


def replanned(situation: Situation, summary: str, **changed: object) -> Plan:
    plan, case, home = situation.plan, situation.case, situation.home
    wishes = plan.wishes.model_copy(update=changed)
    steps = [step for step in [*plan.prepare, plan.command] if step]
    entries = [file for step in steps for file in entry_files(step, case.scan, case.tree)]
    environment = plan_environment(case.scan, case.state.history, entries, wishes, home)
    repair = Repair(stage="environment", summary=summary)
    return plan.repaired(
        repair, wishes=wishes, environment=environment, installs=needs_install(environment, home)
    )
