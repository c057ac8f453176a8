"""Whether a repair moved the failure."""

import hashlib
import re

from jobs.diagnosis.facts import Candidate, Failure
from jobs.repair.facts import Phase
from projects.data import Data

# What differs between two runs of the same code.
_INCIDENTAL = re.compile(
    r"\S*[/\\](?:attempts[/\\]\d+[/\\]\w+|environments[/\\][^/\\]+[/\\]\S*)|0x[0-9a-f]+|\d{4,}"
)


class Symptom(Data):
    phase: Phase
    error: str
    """A digest of the error's words, which is the same in any repository."""
    where: str

    def moved_from(self, earlier: "Symptom") -> bool:
        """An environment that no longer builds is a step back, whatever the error."""
        return self != earlier and (self.phase != "environment" or earlier.phase == self.phase)


def symptom_of(phase: Phase, failure: Failure | None, cause: Candidate) -> Symptom:
    fault = failure.fault if failure else None
    words = f"{fault.type}: {fault.message.strip().partition(chr(10))[0]}" if fault else cause.statement
    own = [frame for frame in fault.frames if frame.file] if fault else []
    return Symptom(
        phase=phase,
        error=hashlib.sha256(_INCIDENTAL.sub("", words).encode(errors="replace")).hexdigest(),
        where=" ".join(f"{frame.file}:{frame.line}" for frame in own),
    )
