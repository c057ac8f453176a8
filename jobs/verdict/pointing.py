"""A person's word on which value a target means, and what counts as deciding with hindsight."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from audit.errors import UserError
from jobs.verdict.facts import Hindsight, Observation, Pointing
from jobs.verdict.lines import read_lines
from jobs.verdict.readers.mentions import NUMBER, number_from
from jobs.verdict.readings import MAX_QUOTE, Reading, Standing
from jobs.verdict.targets import Target, parse_target
from jobs.verdict.tolerance import tolerance_for

MAX_PATTERN = 300


def rule_name(target: Target) -> str:
    return target.name.casefold().replace(" ", "_")


def point_like(target: Target, observation: Observation) -> Pointing:
    allowed = {"test": (None, "test"), None: (None, "test", "validation")}.get(target.meaning.split)
    if allowed and observation.split not in allowed:
        raise UserError(
            "wrong_split",
            f"That is a {observation.split} value, which never satisfies {target.text}. "
            f"If it is what the paper reports, begin the target's name with {observation.split}_.",
        )
    return Pointing(name=rule_name(target), like=observation)


def point_by_pattern(target: Target, pattern: str) -> Pointing:
    try:
        sound = len(pattern) <= MAX_PATTERN and re.compile(pattern).groups == 1
    except re.error:
        sound = False
    if not sound:
        raise UserError(
            "malformed_pattern",
            f"A pattern is a regular expression of at most {MAX_PATTERN} characters with one group around "
            r"the number, such as: Result: ([\d.]+)",
        )
    return Pointing(name=rule_name(target), pattern=pattern)


def pointed_at(
    target: Target, pointings: Sequence[Pointing], readings: list[Reading], log: Path
) -> list[Reading]:
    """Nothing if no pointing is about the target, or the output has nothing of the sort."""
    pointing = next((each for each in reversed(pointings) if each.name == rule_name(target)), None)
    if pointing and pointing.pattern:
        return _last_match(target, re.compile(pointing.pattern), log)
    if not (pointing and pointing.like):
        return []
    alike = [reading for reading in readings if _kind(reading.observation()) == _kind(pointing.like)]
    chosen = [reading for reading in alike if reading.line == pointing.like.at.line] or alike
    return [replace(reading, metric=target.meaning.metrics[-1]) for reading in chosen]


def with_hindsight(earlier: list[str], now: list[str], known: Hindsight) -> Hindsight:
    """What changing the targets of a finished run adds to `known`."""
    new = [text for text in now if text not in earlier]
    before = [parse_target(text) for text in earlier if text not in known.widened]
    widened = [text for text in new if _is_looser(parse_target(text), before)]
    return Hindsight(
        added=[text for text in now if text in known.added or text in new],
        widened=[text for text in now if text in known.widened or text in widened],
        picked=known.picked,
    )


def _is_looser(target: Target, before: list[Target]) -> bool:
    """Than the default, and than what was declared. Any bound is: it can be put wherever the result fell."""
    if target.relation != "=":
        return True
    metric = target.meaning.metrics[-1]
    same = [
        each
        for each in before
        if each.relation == "=" and (each.meaning, each.value) == (target.meaning, target.value)
    ]
    yardsticks = same or [target.model_copy(update={"tolerance": None})]
    return tolerance_for(target, metric) > max(tolerance_for(each, metric) for each in yardsticks)


def _kind(observation: Observation) -> object:
    return observation.at.file, observation.label, observation.split, observation.qualifier, observation.block


def _last_match(target: Target, pattern: re.Pattern[str], log: Path) -> list[Reading]:
    last = None
    for line, text in read_lines(log):
        if (found := pattern.search(text)) and (written := NUMBER.match((found[1] or "").strip())):
            last = line, text, written
    if last is None:
        return []
    reading = Reading(
        metric=target.meaning.metrics[-1],
        label=target.name,
        number=number_from(last[2]),
        split=target.meaning.split,
        variants=frozenset(),
        tags=frozenset(),
        standing=Standing.FINAL,
        marks=frozenset(),
        step=None,
        part=None,
        heading=(),
        topic=(),
        trial=0,
        clock=0,
        line=last[0],
        text=last[1].strip()[:MAX_QUOTE],
    )
    return [reading]
