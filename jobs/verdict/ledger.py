"""The readings that can still turn out to be final. Its size does not grow with the log."""

from collections.abc import Hashable

from jobs.verdict.readings import Reading, Standing

MAX_SERIES = 5000
MAX_RIVALS = 24


class Ledger:
    def __init__(self) -> None:
        self._series: dict[Hashable, list[Reading]] = {}

    def add(self, reading: Reading) -> None:
        key = (reading.metric, reading.split, reading.variants, reading.tags, reading.standing, reading.trial)
        rivals = self._series.pop(key, [])
        if rivals and (rivals[-1].clock < reading.clock or reading.standing <= Standing.BATCH):
            rivals = []
        if len(rivals) == MAX_RIVALS:
            # The extremes stay, so that a disagreement is never lost.
            rivals.remove(sorted(rivals, key=lambda rival: rival.number.value)[MAX_RIVALS // 2])
        self._series[key] = [*rivals, reading]
        if len(self._series) > MAX_SERIES:
            del self._series[next(iter(self._series))]

    def readings(self) -> list[Reading]:
        return sorted((r for rivals in self._series.values() for r in rivals), key=lambda r: r.line)
