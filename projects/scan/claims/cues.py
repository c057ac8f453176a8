"""The wordings of `claim_cues.toml`, as patterns."""

import re
from functools import cache

from projects.scan.knowledge import table


@cache
def cue(*keys: str) -> re.Pattern[str]:
    entries = [entry for key in keys for entry in table("claim_cues")[key].split()]
    spaced = "|".join(entry.replace("_", r"[\s_-]") for entry in entries if entry.isascii())
    unspaced = [entry for entry in entries if not entry.isascii()]
    return re.compile("|".join([rf"(?<![a-z])(?:{spaced})(?![a-z])", *unspaced]), re.IGNORECASE)


def says(text: str, *keys: str) -> bool:
    return bool(cue(*keys).search(text))


def ends_with(text: str, *keys: str) -> bool:
    return any(found.end() == len(text) for found in cue(*keys).finditer(text))
