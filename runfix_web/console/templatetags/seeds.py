"""What the template of a run's seeds needs."""

from dataclasses import dataclass

from django import template

from jobs.models import Attempt, Run
from jobs.verdict.facts import SeedRun, SeedValue, Spread

register = template.Library()

_MARGIN = 6


@dataclass(frozen=True)
class Strip:
    """Places along the axis, as SVG percentages."""

    values: list[tuple[SeedValue, str]]
    mean: str
    low: str
    width: str
    claim: str | None


@register.filter
def strip_of(spread: Spread) -> Strip | None:
    mean, low, high, claimed = spread.mean, spread.low, spread.high, spread.claimed
    if mean is None or low is None or high is None:
        return None
    shown = [low, high, mean if claimed is None else claimed, *(each.value for each in spread.values)]
    least, span = min(shown), max(shown) - min(shown)

    def place(value: float) -> float:
        return _MARGIN + (100 - 2 * _MARGIN) * ((value - least) / span if span else 0.5)

    return Strip(
        values=[(each, f"{place(each.value):.2f}%") for each in spread.values],
        mean=f"{place(mean):.2f}%",
        low=f"{place(low):.2f}%",
        width=f"{place(high) - place(low):.2f}%",
        claim=None if claimed is None else f"{place(claimed):.2f}%",
    )


@register.simple_tag
def seed_rows(
    run: Run, runs: list[SeedRun], spread: Spread
) -> list[tuple[SeedRun, SeedValue | None, Attempt | None]]:
    values = {each.run.label: each for each in spread.values}
    attempts: dict[int | None, Attempt] = {
        each.number: each for each in run.attempts.only("run", "number", "command")
    }
    return [(each, values.get(each.label), attempts.get(each.attempt)) for each in runs]
