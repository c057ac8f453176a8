"""Where in a run a line says that it is: the epoch or step, the fold or seed, the batch."""

import re
from dataclasses import dataclass
from functools import lru_cache

_STEP = r"epochs?|ep|(?:global_|total_)?(?:time)?steps?|iter(?:ations?)?|itr|round|episode|updates?"
_PART = r"fold|seed|run|trial|split|repeat|rep|repetition|cv"
MARKER = re.compile(
    rf"""(?<![a-z_-])(?<!/(?=step))(?:(?:\bat\ )?(?P<step>{_STEP})|(?P<part>{_PART}))
        (?:\((?:train|val|test)\))?
        [\s:=#\[(|]{{0,24}}(?P<count>\d{{1,12}})(?:\.\d+)?(?![\d%])(?:\ ?(?:/|of)\ ?\d+)?[\])]?
    | 第\ ?(?P<ordinal>\d{{1,12}})\ ?个?(?:(?P<chinese_step>轮|步|次迭代)|折|次)
    | \[(?P<boosted>\d{{1,12}})\]\t
    | \bafter\ (?P<elapsed>\d{{1,12}})\ (?:training\ )?(?:{_STEP})\b
    | (?:^|(?<=[\[(|,:])|(?<=[\]|,:]\ ))(?P<leading>\d{{1,12}})(?:st|nd|rd|-?th)?
        \ (?P<unit>epoch|iter(?:ation)?)\b(?![\s:=]*\d)""",
    re.IGNORECASE | re.VERBOSE,
)
PROGRESS = re.compile(
    r"""(?<![\d.])\d{1,3}%\ ?\|[^|]{0,200}\|\ ?(?P<a>\d{1,12})/(?P<b>\d{1,12})
        (?:\ \[[\d:<?]+,\ *[\d.?]+\ ?\w+/\w+)?
    | (?<![%\d]\ )\[\ *(?P<c>\d{1,12})\ ?/\ *(?P<d>\d{1,12})(?:\ \(\d+%\))?\]
    | ^\ *(?P<e>\d{1,12})/(?P<f>\d{1,12})(?=\ (?:\[[=>.]|━|-\ \d))
        (?:\ \[[=>.]+\]?|\ ━+)?(?:(?:\ -)?\ \d+m?s\b)?
    | \bbatch[\ :]{1,3}(?P<g>\d{1,12})(?:\ ?/\ ?(?P<h>\d{1,12}))?
    | (?<!\d)(?P<i>\d{1,12})/\ *(?P<j>\d{1,12})\ batches""",
    re.IGNORECASE | re.VERBOSE,
)


@dataclass(frozen=True)
class Position:
    epoch: int | None = None
    step: int | None = None
    part: str | None = None
    """One of several repetitions, such as `fold 3`."""
    in_pass: bool = False
    """The line counts the batches of one pass over the data."""
    unfinished: bool = False

    @property
    def count(self) -> int | None:
        return self.step if self.epoch is None else self.epoch


def count_group(marker: re.Match[str]) -> str:
    """Which group of a match of MARKER holds its number."""
    return next(group for group in ("count", "ordinal", "elapsed", "boosted", "leading") if marker[group])


@lru_cache(maxsize=64)
def position_in(text: str) -> Position:
    epoch = step = part = None
    for marker in MARKER.finditer(text):
        count = int(marker[count_group(marker)])
        unit = (marker["step"] or marker["unit"] or "").lower()
        if unit.endswith("s") and not unit.endswith("timesteps") and "global" not in unit:
            continue  # "epochs: 200" is a setting
        if unit in ("epoch", "ep") or marker["chinese_step"]:
            epoch = count
        elif unit or marker["elapsed"] or marker["boosted"]:
            step = count
        else:
            part = f"{(marker['part'] or 'fold').lower()} {count}"
    progress = PROGRESS.search(MARKER.sub(" ", text))
    if not progress:
        return Position(epoch, step, part)
    done, *total = (int(number) for number in progress.groups() if number)
    return Position(epoch, step, part, in_pass=True, unfinished=not total or done < total[0])
