"""One choice from the log and the files, whose lines have no order among each other."""

import math
from collections import defaultdict
from dataclasses import replace

from jobs.verdict.files.naming import family_of
from jobs.verdict.readings import Reading, Standing
from jobs.verdict.selection import MAX_FINALS, finals, select
from projects.scan.vocabulary import Name

_SAME = 1e-3


def joined(log: list[Reading], from_files: list[Reading]) -> list[Reading]:
    labelled = [r for r in log[-MAX_FINALS:] if r.split or r.standing is Standing.BEST]
    return [*(_as_the_log_has_it(reading, labelled) for reading in from_files), *log]


def finals_across(readings: list[Reading]) -> list[Reading]:
    """Each final value once. A file gives way to the log where both have it."""
    chosen = finals([reading for reading in readings if not reading.file])
    from_files = _latest([reading for source in _file_sources(readings) for reading in finals(source)])
    for reading in sorted(from_files, key=_in_loop)[:MAX_FINALS]:
        alike = [
            r
            for r in chosen
            if (r.metric, r.split, r.variants) == (reading.metric, reading.split, reading.variants)
        ]
        if not any(_agree(reading, other) or _in_loop(reading) > _in_loop(other) for other in alike):
            chosen.append(reading)
    return chosen[:MAX_FINALS]


def select_across(wanted: Name, readings: list[Reading]) -> list[Reading]:
    """As `selection.select`, over the log and every file."""
    from_log = select(wanted, [reading for reading in readings if not reading.file])
    from_files = [reading for source in _file_sources(readings) for reading in select(wanted, source)]
    if not from_files:
        return from_log
    pool = _latest(from_files) + from_log
    best = min(map(_rank, pool))
    return _wholes([reading for reading in pool if _rank(reading) == best])


def _file_sources(readings: list[Reading]) -> list[list[Reading]]:
    """A file's history stands apart from its results, since either may be written first."""
    sources: dict[object, list[Reading]] = defaultdict(list)
    for reading in readings:
        if reading.file:
            sources[reading.file, _in_loop(reading)].append(reading)
    return list(sources.values())


def _in_loop(reading: Reading) -> bool:
    return reading.standing in (Standing.STEP, Standing.BATCH)


def _rank(reading: Reading) -> tuple[int, bool, bool]:
    """By split as within a log, then the last value before the best, and a result before a step."""
    place = {"test": 0, None: 3 if _in_loop(reading) else 1, "validation": 2, "train": -1}[reading.split]
    return place, reading.standing < Standing.STEP, _in_loop(reading)


def _latest(readings: list[Reading]) -> list[Reading]:
    """Of files written once an epoch, such as `epoch_9.json` and `epoch_10.json`, the last."""
    keys = [(family_of(r.file or ""), r.label, r.split, r.tags) for r in readings]
    last: dict[object, Reading] = {}
    for key, reading in zip(keys, readings, strict=True):
        last[key] = max(last.get(key, reading), reading, key=lambda each: each.step or 0)
    return [r for key, r in zip(keys, readings, strict=True) if r.file == last[key].file or not _in_loop(r)]


def _wholes(pool: list[Reading]) -> list[Reading]:
    """Without the folds, seeds or classes that a summary in another source covers."""
    summaries = [reading for reading in pool if reading.standing is Standing.SUMMARY]
    files = [reading.file for reading in pool]
    parts = [
        reading
        for reading in pool
        if reading.standing is not Standing.SUMMARY and (reading.part or files.count(reading.file) > 1)
    ]
    return [reading for reading in pool if reading not in parts] if summaries and len(parts) > 1 else pool


def _as_the_log_has_it(reading: Reading, labelled: list[Reading]) -> Reading:
    """A file's bare value is no test result if the log gives it as a validation or a best value."""
    same = [other for other in labelled if _agree(reading, other)]
    if reading.split is None and same and all(other.split != "test" for other in same):
        reading = replace(reading, split=same[-1].split)
    same = [other for other in same if other.split in (None, reading.split) or reading.split is None]
    if same and all(other.standing is Standing.BEST for other in same) and not _in_loop(reading):
        return replace(reading, standing=Standing.BEST)
    return reading


def _agree(one: Reading, other: Reading) -> bool:
    return one.metric == other.metric and any(
        math.isclose(one.number.value, other.number.value * scale, rel_tol=_SAME) for scale in (1, 100, 0.01)
    )
