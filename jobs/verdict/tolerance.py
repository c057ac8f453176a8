"""Putting a reading on a target's scale, and how far apart the two may be."""

from jobs.verdict.readers.mentions import Number
from jobs.verdict.targets import Target
from projects.scan.vocabulary import Metric

SCORE_TOLERANCE = 0.02
SCORE_SHARE_OF_TARGET = 0.10
SCORE_FLOOR = 0.002
OTHER_SHARE_OF_TARGET = 0.02


def on_scale_of(target: Target, number: Number, metric: Metric) -> float:
    """The number in the target's unit: 0.815 becomes 81.5 for a target that is a percentage."""
    if metric.kind == "amount" and not (target.percent or number.percent):
        return number.value
    if (
        metric.kind != "score"
        and target.relation == "="
        and target.value / 2 < number.value < target.value * 2
    ):
        return number.value  # an error of 0.9% is claimed as 0.9 as often as 0.009
    return number.value / unit_of(number.value, number.percent) * unit_of(target.value, target.percent)


def tolerance_for(target: Target, metric: Metric) -> float:
    """In the target's unit."""
    unit = unit_of(target.value, target.percent)
    if target.tolerance is not None:
        if not target.tolerance_percent:
            return target.tolerance
        in_points = metric.kind != "amount" or target.percent
        return target.tolerance / 100 * (unit if in_points else abs(target.value))
    if metric.kind != "score":
        return OTHER_SHARE_OF_TARGET * abs(target.value)
    score = target.value / unit
    half_of_what_it_lacks = max((1 - score) / 2, SCORE_FLOOR)
    return unit * min(SCORE_TOLERANCE, SCORE_SHARE_OF_TARGET * abs(score), half_of_what_it_lacks)


def unit_of(value: float, percent: bool) -> int:
    return 100 if percent or value > 1 else 1
