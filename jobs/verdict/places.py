"""The block, row or data set that a target names in brackets: `accuracy[fairness constraint]`."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from jobs.verdict.readings import Reading
from projects.scan.vocabulary import telling_words, words

_MAX_SUGGESTION = 100

_Words = tuple[str, ...]


def _row(reading: Reading) -> _Words:
    return telling_words(" ".join([*sorted(reading.tags | reading.variants), reading.part or ""]))


_PLACES: tuple[Callable[[Reading], _Words], ...] = (
    _row,
    lambda reading: telling_words(reading.block),
    lambda reading: reading.heading,
    lambda reading: reading.topic,
)
"""Nearest first."""


def within(place: str, readings: list[Reading]) -> list[Reading]:
    """The readings at a place. One that has just these words beats one that has more."""
    wanted = set(telling_words(place))
    if not wanted:  # no place, or one such as "model A"
        return [r for r in readings if not place or {*words(place)} <= {*words(f"{r.block} {r.text}")}]
    found = next(filter(None, _candidates(wanted, readings)), [])
    # In a row named "large", the word is the row's name and makes no other metric.
    return [replace(reading, variants=reading.variants - wanted) for reading in found]


def _candidates(wanted: set[str], readings: list[Reading]) -> Iterator[list[Reading]]:
    for words_at in _PLACES:
        yield [r for r in readings if wanted == set(words_at(r))]
        yield [r for r in readings if wanted <= {*words_at(r), *_own(r)}]
    yield [r for r in readings if wanted <= set(_own(r)).union(*(words_at(r) for words_at in _PLACES))]


def _own(reading: Reading) -> _Words:
    return (*_row(reading), *telling_words(reading.label), reading.split or "")


def names_for(reading: Reading, rivals: list[Reading]) -> Iterator[str]:
    """Words that might set a reading apart from its rivals, shortest first for each place."""
    for words_at in _PLACES:
        said = words_at(reading)
        unshared = [word for word in said if not all(word in words_at(rival) for rival in rivals)]
        names = [" ".join(unshared), " ".join(said)] if unshared else []
        yield from (name for name in names if len(name) <= _MAX_SUGGESTION and any(map(str.isalpha, name)))
