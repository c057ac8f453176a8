"""The script or flag that a README's wrong name must mean. Between two that fit, none is chosen."""

import re
from collections.abc import Iterable
from difflib import SequenceMatcher

from projects.scan.facts import Scan
from projects.scan.knowledge import names, words_of
from projects.scan.tree import stem_of

_SHORTEST_MISSPELT = 5


def only(options: Iterable[str]) -> str | None:
    found = list(dict.fromkeys(options))
    return found[0] if len(found) == 1 else None


def flags_in(argv: list[str]) -> list[str]:
    return [word.partition("=")[0] for word in argv if re.match("--[a-zA-Z]", word)]


def nearest_script(spelt: str, argv: list[str], scan: Scan) -> str | None:
    """By its name; failing that, the one script that takes the command's flags, or the only script."""
    suffix, stem, given = spelt.rpartition(".")[2], stem_of(spelt), set(flags_in(argv))
    entries = [each.path for each in scan.entrypoints if each.path.endswith(suffix)]
    files = [*entries, *(path for path in scan.files if path.endswith(suffix))]
    words = set(words_of(stem))
    # A script that the README starts as well is another step, and not this one under a new name.
    free = [path for path in entries if all(each.script != path for each in scan.commands)]
    ways = (
        [path for path in files if stem_of(path).lower() == stem.lower()],
        [path for path in files if _misspelt(stem, stem_of(path))],
        [path for path in free if _nested(words, set(words_of(stem_of(path))))],
        [path for path in free if given and given <= _declared(path, scan)],
        free if len(entries) == 1 else [],
    )
    return only(next(filter(None, ways), []))


def nearest_flag(given: str, known: list[str]) -> str | None:
    ways = (
        [flag for flag in known if _letters(flag) == _letters(given)],
        [flag for flag in known if _core(flag) == _core(given)],
        [flag for flag in known if _initials(flag) == _letters(given) or _initials(given) == _letters(flag)],
        [flag for flag in known if _misspelt(given, flag)],
    )
    return only(next(filter(None, ways), []))


def _declared(path: str, scan: Scan) -> set[str]:
    return (
        {flag for each in scan.files[path].arguments for flag in each.flags} if path in scan.files else set()
    )


def _nested(one: set[str], other: set[str]) -> bool:
    return bool(one and other) and (one <= other or other <= one)


def _letters(name: str) -> str:
    return re.sub("[-_]", "", name.lower())


def _core(flag: str) -> list[str]:
    """`--num_epochs` and `--epoch` both give epoch."""
    words = re.split("[-_]+", flag.lstrip("-").lower())
    return [word.removesuffix("s") for word in words if word not in names("flags.fillers")] or words


def _initials(flag: str) -> str:
    words = re.split("[-_]+", flag.lstrip("-").lower())
    return "".join(word[0] if word else "" for word in words) if len(words) > 1 else ""


def _misspelt(given: str, real: str) -> bool:
    """One wrong letter, or letters out of order. Another number or a negation makes another thing."""
    marks = [re.findall(r"\d+|(?<![a-z])(?:not?|un|pre)", name.lower()) for name in (given, real)]
    one, other = _letters(given), _letters(real)
    swapped = sorted(one) == sorted(other) and one[:1] == other[:1]
    edits = [edit for edit in SequenceMatcher(None, one, other).get_opcodes() if edit[0] != "equal"]
    slips = sum(max(end - start, other_end - other_start) for _, start, end, other_start, other_end in edits)
    return marks[0] == marks[1] and len(one) >= _SHORTEST_MISSPELT and (swapped or slips <= 1)
