"""Readings in a few words, for tables and charts."""

from jobs.verdict.facts import Comparison, Observation


def observed(comparison: Comparison) -> str:
    """The compared value on the claim's scale; empty if there is none."""
    if comparison.scaled is not None:
        return f"{comparison.scaled:.6g}{'%' if comparison.percent else ''}"
    return "" if comparison.observed is None else f"{comparison.observed:.6g}"


def reading_name(reading: Observation) -> str:
    return " · ".join(filter(None, [reading.name, reading.split, reading.qualifier, reading.block]))
