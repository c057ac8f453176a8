"""Leaves out the steps of a long training loop that later steps supersede, so that big logs read quickly.

A turn is the lines from one count of an epoch or step to the next. A turn is left out only if every
form of line in it is printed in both an earlier and a later turn, and training did not start over between.
"""

import re
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from jobs.verdict.lines import message_of
from jobs.verdict.position import MARKER, PROGRESS, count_group, position_in

READ_WHOLE = 250_000
"""How many characters at the start of a log are never skimmed."""
STRETCH = 250_000
"""Each stretch of this many characters keeps its first and last turns, so curves get points."""
_MAX_FORM = 2000
_MAX_COUNTERS = 5000

_MASK = bytes.maketrans(b"123456789\"'", b"000000000  ")
_VARYING = re.compile(r" *-?0+(?:\.0+)?(?:e[-+]0+)? *|\[[=>.]+\]|[━█-▏#]+ *")
_IN_NAME = re.compile(r"@ ?\[?[0.:]+|(?:top[ _]|(?<![a-z0])[a-z]{1,6}-?)00?(?![0.])", re.IGNORECASE)

_Line = tuple[int, str]


@dataclass(frozen=True, slots=True)
class _Form:
    """What lines that differ only in their digits have in common."""

    outline: str
    counters: tuple[slice, ...] = ()
    parts: tuple[slice, ...] = ()
    names: tuple[slice, ...] = ()
    """Digits that say which metric it is, as in top-5."""
    counts_batches: bool = False


@lru_cache(maxsize=4096)
def _form_of(masked: bytes) -> _Form:
    text = masked.decode()
    counters, parts = [], []
    for marker in MARKER.finditer(text):
        digits = count_group(marker)
        if marker["part"] or (marker["ordinal"] and not marker["chinese_step"]):
            parts.append(slice(*marker.span(digits)))
        elif position_in(marker[0]).count is not None:
            counters.append(slice(*marker.span(digits)))
    rest = MARKER.sub(lambda marker: " " * len(marker[0]), text)
    return _Form(
        outline=_VARYING.sub("0", text),
        counters=tuple(counters),
        parts=tuple(parts),
        names=tuple(slice(*name.span()) for name in _IN_NAME.finditer(rest)),
        counts_batches=bool(PROGRESS.search(message_of(rest))),
    )


class _Turn:
    def __init__(self) -> None:
        self.lines: list[_Line] = []
        self.kinds: list[Hashable] = []
        self.in_pass: list[bool] = []

    def worth_reading(self) -> Iterator[_Line]:
        """Without the batches that are followed by another like them."""
        for index, (kind, following) in enumerate(pairwise([*self.kinds, None])):
            line = self.lines[index]
            repeated = index and self.in_pass[index] and kind == following
            if not (repeated and position_in(message_of(line[1])).unfinished):
                yield line


class Skimmer:
    def __init__(self, always: re.Pattern[str] | None = None) -> None:
        """A line that matches `always` is kept."""
        self._always = always
        self._unskimmed = READ_WHOLE
        self._counts: dict[Hashable, list[int]] = {}
        self._part: list[str] = []

    def skim(self, lines: Iterable[_Line]) -> Iterator[_Line]:
        turns, size = [_Turn()], 0
        for line in lines:
            text = line[1]
            form = _form_of(text.encode().translate(_MASK)) if len(text) <= _MAX_FORM else _Form(text)
            kind: Hashable = (form.outline, *[text[at] for at in form.names]) if form.names else form.outline
            moved = self._movement(form, kind, text) if form.counters or form.parts else 0
            if self._unskimmed > 0:
                self._unskimmed -= len(text) + 1
                yield line
                continue
            if moved < 0 or size > STRETCH:
                yield from _essential(turns)
                turns, size = [_Turn()], 0
            elif moved:
                turns.append(_Turn())
            turn = turns[-1]
            turn.lines.append(line)
            turn.kinds.append(line if self._always and self._always.search(text) else kind)
            turn.in_pass.append(form.counts_batches)
            size += len(text) + 1
        yield from _essential(turns)

    def _movement(self, form: _Form, kind: Hashable, text: str) -> int:
        """Since the last line of this kind: 1 if training went on, -1 if it started over, else 0."""
        counts = [int(text[at]) for at in form.counters]
        if len(self._counts) > _MAX_COUNTERS:
            self._counts.clear()
        before, self._counts[kind] = self._counts.get(kind), counts
        if form.parts and (part := [text[at] for at in form.parts]) != self._part:
            self._part = part
            return -1
        return 0 if before is None else (counts > before) - (counts < before)


def _essential(turns: list[_Turn]) -> Iterator[_Line]:
    """The first and last turn with each kind of line, and the turn before, which sets the scene."""
    last = {kind: index for index, turn in enumerate(turns) for kind in turn.kinds}
    first = {kind: index for index in reversed(range(len(turns))) for kind in turns[index].kinds}
    kept = {*first.values(), *last.values()}
    for index in sorted(kept | {index - 1 for index in kept if index}):
        yield from turns[index].worth_reading()
