"""The plan with its environment worked out again from changed wishes."""

from jobs.environments.planning import plan_environment
from jobs.planning.entries import entry_files
from jobs.planning.facts import Plan, Repair
from jobs.planning.limits import find_limits
from jobs.planning.planner import needs_install
from jobs.repair.situation import Situation
from projects.data import Evidence


def replanned(situation: Situation, summary: str, **changed: object) -> Plan:
    plan, case, home = situation.plan, situation.case, situation.home
    wishes = plan.wishes.model_copy(update=changed)
    steps = [step for step in [*plan.prepare, plan.command] if step]
    entries = [file for step in steps for file in entry_files(step, case.scan, case.tree)]
    limits = find_limits(case.scan, case.tree, entries)
    environment = plan_environment(case.scan, case.state.history, entries, wishes, home, limits)
    environment = environment.model_copy(update=_reasons(plan, summary, changed))
    repair = Repair(stage="environment", summary=summary)
    return plan.repaired(
        repair, wishes=wishes, environment=environment, installs=needs_install(environment, home)
    )


def _reasons(plan: Plan, summary: str, changed: dict[str, object]) -> dict[str, list[Evidence]]:
    """The planner takes every wish for a person's, so the repair that made one is named instead."""
    reasons = {}
    for wish in ("python", "cutoff", "manifest"):
        if changed.get(wish):
            reasons[f"{wish}_evidence"] = [Evidence(text=summary)]
        elif wish not in changed and getattr(plan.wishes, wish):
            reasons[f"{wish}_evidence"] = getattr(plan.environment, f"{wish}_evidence")
    return reasons
