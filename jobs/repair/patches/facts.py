"""What the gates say of a patch, and the record of applying one."""

from typing import Literal

from projects.data import Data


class Gate(Data):
    number: int
    title: str
    status: Literal["passed", "failed", "not_reached"]
    detail: str = ""


class Report(Data):
    gates: list[Gate]
    files: list[str] = []

    @property
    def ok(self) -> bool:
        return all(gate.status == "passed" for gate in self.gates)

    @property
    def refusal(self) -> str:
        return " ".join(
            f"The patch fails gate {g.number}: {g.detail}" for g in self.gates if g.status == "failed"
        )


class FileRecord(Data):
    """A digest is None where the file does not exist."""

    path: str
    before: str | None
    after: str | None
    mode: int | None = None
    """Its permissions before."""


Status = Literal[
    "applying",
    "applied",
    "rolling_back",
    "rolled_back",
    "recovered_from_interrupt",
    "interrupted_needs_review",
]


class Transaction(Data):
    id: str
    root: str
    status: Status
    files: list[FileRecord]
    new_folders: list[str] = []
    conflicts: list[str] = []
    """Files that somebody else has changed."""

    @property
    def interrupted(self) -> bool:
        """Under the folder's lock, this means that its process died."""
        return self.status in ("applying", "rolling_back")
