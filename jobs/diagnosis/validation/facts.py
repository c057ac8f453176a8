"""What a validation says."""

from typing import Literal

from jobs.diagnosis.facts import Proof
from projects.data import Data

TITLES = {
    "C0": "Static checks",
    "C1": "The entry point starts",
    "C2": "The framework matches the hardware",
    "C3": "A computation on one GPU",
    "C4": "A computation on several GPUs",
    "C5": "The evidence is present and unchanged",
}
LABELS = {"passed": "Passed", "failed": "Failed", "not_run": "Not run"}


class Result(Data):
    """`not_run` is never a pass: the detail says what was missing."""

    status: Literal["passed", "failed", "not_run"]
    detail: str
    evidence: list[Proof] = []
    command: int | None = None
    """The supervised command whose log shows it."""


class Level(Result):
    level: str
    title: str


def holds(levels: list[Level]) -> bool:
    """No level failed, and those that need no GPU passed."""
    status = {each.level: each.status for each in levels}
    return "failed" not in status.values() and all(
        status.get(each) == "passed" for each in ("C0", "C1", "C5")
    )


def summary(levels: list[Level]) -> str:
    return " ".join(
        f"{label}: {', '.join(names)}."
        for status, label in LABELS.items()
        if (names := [each.level for each in levels if each.status == status])
    )
