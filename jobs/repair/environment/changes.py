"""A change to the wishes, and how one becomes a plan that is worth an attempt."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from functools import wraps

from packaging.requirements import Requirement

from audit.errors import UserError
from jobs.environments.catalog import Catalog, Unreachable
from jobs.environments.cpu_torch import has_cpu_build
from jobs.environments.facts import EnvironmentPlan, Wanted
from jobs.environments.knowledge import name_of
from jobs.environments.resolver import Answer
from jobs.planning.facts import Plan
from jobs.repair.environment.replanning import replanned
from jobs.repair.situation import Situation, Strategy


@dataclass(frozen=True)
class Change:
    summary: str
    wishes: dict[str, object]


Proposer = Callable[[Situation], Iterable[Change]]


def swapping(situation: Situation, lines: Iterable[str], dropped: Iterable[str] = ()) -> dict[str, object]:
    """The wishes that put `lines` in and leave `dropped` out, on top of the earlier ones."""
    wishes, added = situation.plan.wishes, {name_of(line): line for line in lines}
    without = [name for name in dict.fromkeys([*wishes.without, *dropped]) if name not in added]
    kept = [line for line in wishes.overrides if name_of(line) not in {*added, *without}]
    return {"overrides": [*kept, *added.values()], "without": without}


def wanted_by_name(situation: Situation) -> dict[str, Wanted]:
    return {name_of(wanted.line): wanted for wanted in situation.plan.environment.requirements}


def with_extras(situation: Situation, line: str) -> str:
    """A new version of a package keeps the extras that it was asked for with."""
    requirement = Requirement(line)
    if wanted := wanted_by_name(situation).get(name_of(line)):
        requirement.extras |= Requirement(wanted.line).extras
    return str(requirement)


def cutoff_of(situation: Situation) -> date:
    return situation.plan.environment.cutoff or date.today()


def workable(situation: Situation, propose: Proposer) -> Iterator[Plan]:
    """The plans for those changes that change something, and that the index can satisfy."""
    before = situation.plan.environment
    if before.interpreter:
        return
    try:
        for change in propose(situation):
            try:
                plan = replanned(situation, change.summary, **change.wishes)
            except UserError:
                continue
            if _choices(plan.environment) != _choices(before) and resolved(situation, plan.environment).ok:
                yield plan
    except Unreachable:
        return


def resolved(situation: Situation, environment: EnvironmentPlan) -> Answer:
    return Catalog(situation.home).resolve(_index_lines(environment), environment.python)


def as_strategy(propose: Proposer) -> Strategy:
    @wraps(propose)
    def strategy(situation: Situation) -> Iterator[Plan]:
        return (plan for plan in workable(situation, propose) if not loses_cpu_torch(situation, plan))

    return strategy


def loses_cpu_torch(situation: Situation, plan: Plan) -> bool:
    """The ordinary build brings gigabytes of CUDA that this machine can't use."""
    return has_cpu_torch(situation.plan) and not has_cpu_torch(plan)


def has_cpu_torch(plan: Plan) -> bool:
    return has_cpu_build(plan.environment)


def _index_lines(environment: EnvironmentPlan) -> list[str]:
    return [wanted.line for wanted in environment.requirements if wanted.from_index]


def _choices(environment: EnvironmentPlan) -> object:
    return environment.python, environment.cutoff, sorted(wanted.line for wanted in environment.requirements)
