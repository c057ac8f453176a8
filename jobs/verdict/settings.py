"""Cuts made outside a command's flags: in a configuration file, a variable's default or a patch."""

import re
from pathlib import PurePosixPath

from jobs.verdict.caveats import AMOUNT, positive

_NUMBER = r"(\d[\d_]*(?:\.\d+)?(?:e\d+)?)"
_SETTINGS = (
    re.compile(
        rf"""\b(\w{{1,60}})["']?(?: ?: ?(?:int|float))?[ \t]*[:=][ \t]*{_NUMBER}[ \t]*(?:[,;)}}#\r]|$)""",
        re.M,
    ),
    re.compile(rf"""["']--([\w-]{{1,60}})["'][^()]{{0,200}}?default ?= ?{_NUMBER}"""),
    re.compile(rf"""(?:get|getenv|DEFINE_integer)\(["'](\w+)["'], ?["']?{_NUMBER}"""),
    re.compile(rf"\$\{{(\w+):[-=]{_NUMBER}\}}"),
    re.compile(rf"--([\w-]{{1,60}})[ =]{_NUMBER}"),
    re.compile(rf"for (\w+) in x?range\((?:[01], ?)?{_NUMBER}\)"),
)
_QUICK_NAME = re.compile(r"(?<![a-z])(?:debug|quick(?![-_]start)|smoke|dry_?run|sanity)(?![a-z])")


def amounts_in(text: str) -> dict[str, float]:
    """The epochs, steps and samples that code or a configuration sets. Of several values, the largest."""
    found: dict[str, float] = {}
    for name, digits in (match.groups() for pattern in _SETTINGS for match in pattern.finditer(text)):
        key, amount = name.replace("-", "_").lower(), positive(digits)
        if amount and AMOUNT.fullmatch(key):
            found[key] = max(amount, found.get(key, 0))
    return found


def lowered(before: str, after: str) -> str | None:
    """Such as "epochs from 200 to 2"."""
    full = amounts_in(before)
    cuts = (
        f"{key} from {full[key]:g} to {amount:g}"
        for key, amount in amounts_in(after).items()
        if amount < full.get(key, 0)
    )
    return next(cuts, None)


def cut_by_patch(diff: bytes) -> str | None:
    lines = diff.decode(errors="replace").splitlines()
    removed, added = ("\n".join(line[1:] for line in lines if line.startswith(sign)) for sign in "-+")
    cut = lowered(removed, added)
    return cut and f"The run is cut down: a patch lowers {cut}."


def differ_only_in_amounts(one: str, other: str) -> bool:
    first, second = (
        [line for line in text.splitlines() if line.partition("#")[0].strip() and not amounts_in(line)]
        for text in (one, other)
    )
    return first == second


def is_named_a_quick_test(path: str) -> bool:
    return bool(_QUICK_NAME.search(PurePosixPath(path).stem.lower()))
