"""Signs that a command did its work, and signs that it failed and hid it."""

import re
from pathlib import Path, PurePosixPath

from audit.errors import UserError
from jobs.verdict.facts import Spot
from jobs.verdict.readings import MAX_QUOTE
from projects.sources.facts import FileChange

_PHRASE = re.compile(
    r"(?:training|experiments?|reproduction|evaluation|optimization) (?:is |has )?(?:complete|finished|done)"
    r"|(?:finished|completed|done) training|all epochs|final (?:results?|test)"
    r"|best model saved|saved checkpoint|(?:evaluation|test) results|训练完成|训练结束|实验完成|测试结果"
)
_NOT_YET = re.compile(r"\b(?:no|not|never|cannot|can't|failed|unable|will|until|when|once|before|missing)\b")
_DONE = re.compile(r"(?:^\W*|\.\.\. ?)(?:all )?(?:done|finished|完成)\W*$", re.IGNORECASE)
_ERROR = re.compile(
    r"(?:^|[\s\[|])(?:ERROR|CRITICAL|FATAL)\b(?![\s:=]*[\d.]+%?(?:\s|$))"
    r"|^(?:[\w.]{1,80}(?:Error|Exception)|Error|Exception|error|fatal):\s(?!\s*[\d.]+%?(?:\s|$))"
    r"|^KeyboardInterrupt|Segmentation fault|^Killed$|CUDA out of memory|: command not found|: error: "
    r"|\b[Aa]n (?:error|exception) occurred"
    r"|\b(?:[Tt]raining|[Ee]xperiment|[Ee]valuation|[Rr]un) (?:failed|aborted)"
)
# The program says itself that its number is not the experiment's.
_ADMISSION = re.compile(
    r"(?:not found|not available|unavailable|missing|could not|failed to|warning|fall(?:ing)? ?back).{0,120}"
    r"\b(?:using|use|generating|to|on) (?:synthetic|random|dummy|fake|mock|placeholder) (?:\w+ )?data"
    r"|\b(?:fold|seed|split|repetition) #?\d+\b.{0,20}\b(?:failed|crashed)(?!.*retry)"
    r"|skipping (?:fold|seed|split) #?\d+.{0,40}(?:error|exception|fail)"
)
_LOG_SUFFIXES = frozenset(
    {".log", ".out", ".err", ".pyc", ".pyo", ".tmp", ".lock", ".pid", ".cache", ".nbi", ".nbc"}
)
_LOG_OR_CACHE = re.compile(
    r"(?:^|[._-])(?:logs?|cached?|pycache|stdout|stderr|tfevents|wandb)(?:$|[._-])|egg-info$"
)


def compile_completion_regex(pattern: str) -> re.Pattern[str]:
    try:
        compiled = re.compile(pattern)
    except re.error as error:
        raise UserError(
            "malformed_completion_regex",
            f"The completion pattern {pattern!r} is not a regular expression: {error}. "
            "Put a backslash before each bracket that is meant literally.",
        ) from error
    if compiled.search(""):
        raise UserError(
            "malformed_completion_regex",
            "The completion pattern matches an empty line, so it shows nothing. "
            "Give words that the program prints when it ends.",
        )
    return compiled


class Signs:
    """Watches a log, line by line."""

    def __init__(self, completion_regex: str | None) -> None:
        self.own_pattern = compile_completion_regex(completion_regex) if completion_regex else None
        self._phrase: Spot | None = None
        self._last = (0, "", "")
        self._in_traceback = self._in_usage = self._harmless = False
        self.error: Spot | None = None
        self.admission: Spot | None = None
        """Where it says that it used stand-in data, or left out a part that failed."""

    @property
    def completion(self) -> Spot | None:
        number, line, message = self._last
        return self._phrase or (_spot(number, line) if _DONE.search(message[-80:]) else None)

    def take(self, number: int, line: str, message: str) -> bool:
        """Whether the line is the program's own output, and not quoted source or help text."""
        if not message:
            return not self._in_traceback
        previous, self._last = self._last[2], (number, line, message)
        if "Traceback (most recent call last)" in message:
            self._in_traceback, self._harmless = True, previous.startswith("Exception ignored")
        elif self._in_traceback:
            self._in_traceback = message[0].isspace() or message[0] in "│╰"
        else:
            return self._take_output(number, line, message)
        if not self._harmless:
            self.error = _spot(number, line)
        return False

    def _take_output(self, number: int, line: str, message: str) -> bool:
        lowered = message.lower()
        self._in_usage = lowered.startswith("usage: ") or (
            self._in_usage and (line[0].isspace() or line[-1] == ":")
        )
        if self._in_usage:
            return False
        if not self.admission and _ADMISSION.search(lowered):
            self.admission = _spot(number, line)
        if _ERROR.search(line):
            self.error = _spot(number, line)
        elif _PHRASE.search(lowered) and not _NOT_YET.search(lowered):
            self._phrase = _spot(number, line)
        if self.own_pattern and self.own_pattern.search(line):
            self._phrase = _spot(number, line)
        return True


def output_file(root: Path, changes: list[FileChange]) -> Spot | None:
    """A non-empty file that the run wrote, other than a log or a cache."""
    for change in changes:
        path = PurePosixPath(change.path.lower())
        is_byproduct = path.suffix in _LOG_SUFFIXES or any(
            part.startswith(".") or _LOG_OR_CACHE.search(part) for part in path.parts
        )
        if change.change != "deleted" and change.size and not is_byproduct and (root / change.path).is_file():
            return Spot(file=change.path, text=f"The run wrote {change.path}.")
    return None


def _spot(number: int, line: str) -> Spot:
    return Spot(line=number, text=line.strip()[:MAX_QUOTE])
