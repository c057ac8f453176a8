"""A terminal's colours and emphasis (SGR codes), as a small fixed set of CSS classes."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

_COLOURS = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_LAYERS = {3: "fg-", 4: "bg-", 9: "fg-", 10: "bg-"}
"""By a code's tens. Bright colours get the class of the plain ones."""
_EMPHASIS = {1: "bold", 2: "dim", 3: "italic", 4: "underline"}
_RESETS = {0: ("",), 22: ("bold", "dim"), 23: ("italic",), 24: ("underline",), 39: ("fg-",), 49: ("bg-",)}
_ORDER = ("fg", "bg", *_EMPHASIS.values())


@lru_cache(maxsize=1024)
def restyle(style: str, parameters: str) -> str:
    """The classes that hold after the escape `ESC [ parameters m`."""
    classes = style.split()
    codes = _numbers(parameters)
    for code in codes:
        layer = _LAYERS.get(code // 10)
        if code in _RESETS:
            classes = [name for name in classes if not name.startswith(_RESETS[code])]
        elif code in _EMPHASIS:
            classes.append(_EMPHASIS[code])
        elif code == 58:  # The colour of an underline: not shown, but its numbers are not codes.
            _extended_colour(codes)
        elif layer and (code % 10 < 8 or code in (38, 48)):
            colour = _extended_colour(codes) if code in (38, 48) else code % 10
            classes = [name for name in classes if not name.startswith(layer)] + [layer + _COLOURS[colour]]
    return " ".join(sorted(set(classes), key=lambda name: _ORDER.index(name.partition("-")[0])))


def _numbers(parameters: str) -> Iterator[int]:
    words = parameters.replace("::", ":").replace(":", ";").split(";")
    return (int(word) if word.isdecimal() else 0 for word in words)


def _extended_colour(codes: Iterator[int]) -> int:
    """The nearest of the eight colours to a 256-colour or RGB one."""
    if next(codes, 0) == 2:
        return _nearest(*islice(codes, 3))
    index = next(codes, 0)
    if index < 16:
        return index % 8
    if index >= 232:
        return _nearest(1, 1, 1)
    return _nearest((index - 16) // 36, (index - 16) // 6 % 6, (index - 16) % 6)


def _nearest(*channels: int) -> int:
    """Red, green and blue are the three bits of a colour's number."""
    return sum(1 << bit for bit, level in enumerate(channels) if level > max(channels) * 0.6)
