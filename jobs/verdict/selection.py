"""Which reading a name asks for. The claimed value is never seen here, so it can't steer the choice."""

from collections import defaultdict
from collections.abc import Callable, Hashable

from jobs.verdict.readings import UNNAMED, Reading, Standing
from projects.scan.vocabulary import ACCURACY, AVERAGES, Name, Split

MAX_FINALS = 200
_MAX_COMPARED = 300

_SPLITS_TO_TRY: dict[Split | None, tuple[Split | None, ...]] = {
    None: ("test", None, "validation"),
    "test": ("test", None),
    "validation": ("validation",),
    "train": ("train",),
}


def select(wanted: Name, readings: list[Reading]) -> list[Reading]:
    """The run's final readings for a name: none, one, or several that are equally good."""
    pool = _with_tags(wanted, [r for r in of_metric(wanted, readings) if r.variants == wanted.variants])
    if "best" in wanted.marks:
        pool = [r for r in pool if r.standing is Standing.BEST]
    for split in _splits_to_try(wanted, pool):
        chosen = _finalists([r for r in pool if r.split == split and _may_stand_for(wanted, r)])
        if chosen:
            return _summary_of(chosen, pool) or [*chosen, *_last_word(wanted, chosen, pool)]
    return []


def of_metric(wanted: Name, readings: list[Reading]) -> list[Reading]:
    named = [r for r in readings if r.metric == wanted.metric]
    if wanted.metric == ACCURACY and all(r.metric == UNNAMED or r.metric.name == "loss" for r in readings):
        return [r for r in readings if r.metric == UNNAMED]
    return named


def finals(readings: list[Reading]) -> list[Reading]:
    """The final readings of every metric and split."""
    groups: dict[Hashable, list[Reading]] = defaultdict(list)
    for reading in readings:
        groups[reading.metric, reading.split, reading.variants, reading.tags & AVERAGES].append(reading)
    chosen = [reading for group in groups.values() for reading in _finalists(group)]
    return sorted(chosen, key=lambda reading: reading.line)[-MAX_FINALS:]


def _with_tags(wanted: Name, pool: list[Reading]) -> list[Reading]:
    """The readings with the wanted words on their own line, else in their heading, else in their section."""
    scopes: tuple[Callable[[Reading], tuple[str, ...]], ...] = (
        lambda r: tuple((r.part or "").split()),
        lambda r: r.heading,
        lambda r: r.topic,
    )
    for scope in scopes:
        if found := [r for r in pool if set(wanted.tags) <= r.tags.union(set(scope(r)) - AVERAGES)]:
            return found
    return []


def _splits_to_try(wanted: Name, pool: list[Reading]) -> tuple[Split | None, ...]:
    unlabelled = [r for r in pool if r.split is None]
    only_in_training_loop = all(r.standing <= Standing.STEP for r in unlabelled)
    if wanted.split is None and only_in_training_loop:
        return ("test", "validation", None)
    if wanted.split == "train" and wanted.metrics[-1].name == "loss" and only_in_training_loop:
        return ("train", None)
    return _SPLITS_TO_TRY[wanted.split]


def _may_stand_for(wanted: Name, reading: Reading) -> bool:
    if reading.standing is Standing.BEST:
        return "best" in wanted.marks or reading.split == "validation"
    if reading.standing is Standing.BATCH:
        return reading.metric.name == "loss" and reading.split in (None, "train") and wanted.split != "test"
    # An unlabelled value in the training loop is most likely a training value.
    return not (wanted.split == "test" and reading.split is None and reading.standing is Standing.STEP)


def _finalists(pool: list[Reading]) -> list[Reading]:
    pool = pool[-_MAX_COMPARED:]
    pool = [r for r in pool if not any(_replaces(other, r) for other in pool)]
    return [r for r in pool if not any(_is_more_general(other, r, pool) for other in pool)]


def _replaces(new: Reading, old: Reading) -> bool:
    if Standing.BEST in (new.standing, old.standing) and new.standing != old.standing:
        return old.standing is Standing.BEST
    if new.line <= old.line:
        return False
    if old.standing is Standing.BATCH or new.standing is Standing.BATCH:
        return old.standing is Standing.BATCH
    if new.standing is Standing.SUMMARY and old.standing < Standing.SUMMARY:
        return True
    if new.trial != old.trial:
        return new.standing is Standing.FINAL and old.standing < Standing.FINAL and not new.part
    same_subject = _letters(new.tags) == _letters(old.tags)
    if new.clock > old.clock:
        return same_subject or old.standing is Standing.STEP
    if new.standing == old.standing and "summary" in new.marks - old.marks:
        return same_subject
    return new.standing > old.standing and (
        same_subject or new.tags <= old.tags or old.standing is Standing.STEP
    )


def _is_more_general(general: Reading, special: Reading, pool: list[Reading]) -> bool:
    """Whether `special` is one class, image or average of what `general` gives as a whole."""
    if general.standing is Standing.SUMMARY and special.standing < Standing.SUMMARY:
        return bool(special.part or special.tags - general.tags)
    if (
        not general.tags < special.tags
        or general.standing < special.standing
        or general.trial != special.trial
    ):
        return False
    siblings = sum(general.tags < other.tags for other in pool)
    return siblings > 1 or special.tags - general.tags <= AVERAGES


def _summary_of(parts: list[Reading], pool: list[Reading]) -> list[Reading]:
    """The mean that follows several folds or seeds, where it does not repeat their split."""
    if len(parts) < 2 or any(part.standing is Standing.SUMMARY for part in parts):
        return []
    return [
        r
        for r in pool
        if r.standing is Standing.SUMMARY
        and r.line > parts[-1].line
        and (r.split is None or "cross_validated" in r.marks)
    ]


def _last_word(wanted: Name, chosen: list[Reading], pool: list[Reading]) -> list[Reading]:
    """A value called final that names no split is as good as the last test value before it."""
    last = chosen[-1]
    if wanted.split or last.split != "test" or last.standing >= Standing.FINAL:
        return []
    later = [r for r in pool if r.line > last.line and r.split is None and r.tags <= last.tags]
    return [r for r in later if r.standing is Standing.FINAL]


def _letters(tags: frozenset[str]) -> set[str]:
    return {tag for tag in tags if tag.isalpha()}
