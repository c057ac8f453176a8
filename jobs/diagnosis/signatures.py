"""The traceback classifier: what the words of a log suggest, without a look at the repository."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jobs.diagnosis.facts import Failure, Proof
from projects.data import Data

_QUOTED = 200


class Signature(Data):
    """A `[[signature]]` of any `causes/*/signatures.toml`."""

    id: str
    kinds: list[str]
    """What these words mean on their own. Empty if they only help a rule."""
    pattern: re.Pattern[str]
    """Searched for in `Type: message` of each fault, and in the log's lines."""
    statement: str = ""
    advice: str = ""
    """With `statement`, for a cause that the words alone settle. `{name}` is a group of the pattern."""


@dataclass(frozen=True)
class Sign:
    signature: Signature
    match: re.Match[str]
    log_line: int
    decisive: bool
    """It is in the first real fault, or the log has no exception. Any other may be harmless noise."""

    @property
    def proof(self) -> Proof:
        text = self.match.string
        start = text.rfind("\n", 0, self.match.start()) + 1
        line = text[start:].partition("\n")[0].strip()
        return Proof(text=f"The log says: {line[:_QUOTED]}", log_line=self.log_line)


@cache
def signatures() -> list[Signature]:
    files = sorted(Path(__file__).with_name("causes").glob("*/signatures.toml"))
    tables = (tomllib.loads(file.read_text(encoding="utf-8")) for file in files)
    return [Signature.model_validate(entry) for table in tables for entry in table["signature"]]


def signs_in(failure: Failure) -> list[Sign]:
    """Each signature's best match: in the fault, else in a related one, else in a line, warnings last."""
    faults = [failure.fault, *failure.related] if failure.fault else []
    texts = [(f"{each.type}: {each.message}", each.log_line, each is failure.fault) for each in faults]
    warned = {line.number for line in failure.warnings}
    lines = sorted(failure.lines, key=lambda line: line.number in warned)
    texts += [(line.text, line.number, not faults) for line in lines]
    signs = []
    for signature in signatures():
        for text, line, decisive in texts:
            if match := signature.pattern.search(text):
                signs.append(Sign(signature, match, line, decisive))
                break
    return signs
