"""Numbers as they read in a sentence."""

_UNITS = ((86400, "day"), (3600, "hour"), (60, "minute"))


def count(number: float, noun: str) -> str:
    return f"{number:,g} {noun}" if number == 1 else f"{number:,g} {noun}s"


def duration(seconds: float) -> str:
    size, unit = next(((size, unit) for size, unit in _UNITS if seconds >= size), (1, "second"))
    return count(round(seconds / size, 1), unit)
