"""Checks what a person typed into a plan, before any of it reaches a tool."""

import re
from datetime import date

from packaging.requirements import InvalidRequirement, Requirement

from audit.errors import UserError
from jobs.environments.facts import Wanted, Wishes
from jobs.environments.knowledge import known, minor_of
from projects.data import Evidence
from projects.scan.facts import Scan

IMPORTS = "imports"
_MOST_REQUIREMENTS = 1000


def check_wishes(wishes: Wishes, scan: Scan) -> None:
    pythons = known().pythons
    if wishes.python and not (
        re.fullmatch(r"\d\.\d+(\.\d+)?", wishes.python) and minor_of(wishes.python) in pythons
    ):
        raise UserError(
            "bad_python_version",
            f"RunFix can't build for Python {wishes.python!r}. Choose one of {', '.join(pythons)}.",
        )
    manifests = [*(manifest.path for manifest in scan.manifests), IMPORTS]
    if wishes.manifest and wishes.manifest not in manifests:
        raise UserError(
            "unknown_manifest",
            f"{wishes.manifest!r} is not a manifest here. Choose one of {', '.join(manifests)}.",
        )
    if wishes.cutoff and wishes.cutoff < date(2005, 1, 1):
        raise UserError("bad_cutoff", f"No package is as old as {wishes.cutoff}. Choose a later date.")
    if len(wishes.requirements or []) > _MOST_REQUIREMENTS:
        raise UserError(
            "too_many_requirements", f"A plan holds at most {_MOST_REQUIREMENTS} requirements. List fewer."
        )


def wished_requirements(lines: list[str]) -> list[Wanted]:
    texts = (re.sub(r"(^|\s)#.*", "", line.lstrip("\ufeff")).strip() for line in lines)
    return [
        Wanted(
            line=str(parsed),
            evidence=Evidence(text="Chosen by hand."),
            trust="url" if parsed.url else "known",
        )
        for parsed in map(parse_requirement, filter(None, texts))
    ]


def parse_requirement(line: str) -> Requirement:
    """One PEP 508 line and nothing else: no installer option, second line, variable or file name."""
    try:
        parsed = Requirement(line)
    except InvalidRequirement:
        parsed = None
    if (
        not parsed
        or not line.isprintable()
        or re.search(r"\s-|\$\{|\\", line)
        or parsed.name.lower().endswith((".whl", ".zip", ".gz", ".txt"))
        or (parsed.url and "://" not in parsed.url)
    ):
        raise UserError(
            "bad_requirement",
            f"{line[:100]!r} is not a requirement. Write one package a line, such as numpy==1.16.4 or "
            "'name @ URL', with no installer options.",
        )
    return parsed
