"""What a log shows of the run itself: its interpreter, its command and the signal that ended it."""

import re
import shlex
from collections import Counter

from jobs.diagnosis.facts import Fault
from jobs.diagnosis.logs.lines import Line
from jobs.diagnosis.logs.patterns import pattern, says

_PYTHON = re.compile(
    r"(?i:[/\\]python@?)([23])\.?(\d{1,2})(?:-32|t)?[/\\]|Python\.framework/Versions/([23])\.(\d+)"
    r"|\bplatform \w+ -- Python ([23])\.(\d+)|\bUsing (?:CPython|Python) ([23])\.(\d+)|Python\.(3)\.(\d+)_"
)
_PROGRAM = re.compile(
    r"(?:.*[/\\])?(?:python[\d.]*|py|pip[\d.]*|pytest|torchrun|accelerate|deepspeed|conda|mamba|uv|poetry"
    r"|bash|sh|make|mpirun|srun|jupyter|%run|[\w.-]+\.(?:sh|py))(?:\.exe)?"
)
_BARE_COMMAND = re.compile(r"\S*python[\d.]*(?:\.exe)? +(?:-[mu] |\S+\.py\b)")
_VARIABLE = re.compile(r"[A-Z_][A-Z\d_]*=")
_SHELL_OPERATOR = re.compile(r"\d?>.*|[|&;<]+")

# Linux's numbers, whatever machine reads the log.
_SIGNALS = {"HUP": 1, "INT": 2, "ILL": 4, "ABRT": 6, "BUS": 7, "FPE": 8, "KILL": 9, "SEGV": 11, "TERM": 15}
_WORDS = {
    "illegal instruction": 4,
    "illegal hardware instruction": 4,
    "aborted": 6,
    "abort": 6,
    "abort trap": 6,
    "bus error": 7,
    "floating point exception": 8,
    "killed": 9,
    "segmentation fault": 11,
    "access violation": 11,
    "terminated": 15,
}
_WORD = re.compile(
    r"(?:^|line \d+: +\d+ |^zsh: |^\[\d+\]\+? +(?:\d+ )?|task \d+: "
    r"|by signal: |Python error: |fatal exception: )"
    rf"({'|'.join(_WORDS)})(?:$|\.|: \d| \(core dumped\)|  | \S*python)|(?<=\])(Killed)$",
    re.IGNORECASE,
)
_NAME = re.compile(
    r"(?:died with|terminated with|interrupted by|exit codes? of|Signal \d+ \()"
    rf".{{0,40}}?SIG({'|'.join(_SIGNALS)})\b"
)
_STATUS = re.compile(
    r"(?i:exit ?(?:code|status)|return ?code|exited with(?: code)?)"
    r"\W{1,4}?(?:-(\d\d?)|(1[345]\d))\b"
)
_OUT_OF_MEMORY = re.compile(r"oom[-_]kill event|\bOOMKilled\b")
_FATAL = re.compile(r"\S+\.py: error: |ERROR: (?:Could not|No matching|Cannot install|Failed)|\s*× ")


def python_of(lines: list[Line], fault: Fault | None) -> str | None:
    for texts in ([frame.path for frame in fault.frames] if fault else [], [line.text for line in lines]):
        found = (_PYTHON.search(text) for text in texts if "ython" in text)
        if versions := Counter(".".join(filter(None, each.groups())) for each in found if each):
            return versions.most_common(1)[0][0]
    return None


def signal_of(lines: list[Line]) -> int | None:
    """A launcher ends the other processes with SIGTERM, so any other signal says more."""
    signals = [signal for line in lines if (signal := _signal_in(line.text))]
    return min(signals, key=lambda signal: signal == _SIGNALS["TERM"], default=None)


def ending_of(lines: list[Line]) -> int | None:
    """The last line that reports a death with no exception."""
    for line in reversed(lines):
        if _FATAL.match(line.text) or _signal_in(line.text) not in (None, _SIGNALS["TERM"]):
            return line.number
    return None


def _signal_in(text: str) -> int | None:
    if word := _WORD.search(text.strip()):
        return _WORDS.get((word[1] or word[2]).lower())
    if name := _NAME.search(text):
        return _SIGNALS[name[1]]
    if status := _STATUS.search(text):
        number = int(status[1] or int(status[2]) - 128)
        # -1 is a program's own exit status far more often than a hang-up.
        return number if number > 2 and number in _SIGNALS.values() else None
    return _SIGNALS["KILL"] if _OUT_OF_MEMORY.search(text) else None


def argv_of(lines: list[Line], before: int | None) -> list[str]:
    """The last command that was echoed before the failure."""
    for line in reversed(lines):
        if before is None or line.number <= before:
            prompted = says(line.text, "line.prompt") or _BARE_COMMAND.match(line.text)
            words = _words(pattern("line.prompt").sub("", line.text, count=1)) if prompted else []
            if words and _PROGRAM.fullmatch(words[0]):
                return words
    return []


def _words(command: str) -> list[str]:
    try:
        # Backslashes are more often a Windows path's than escapes.
        words = shlex.split(command.replace("\\", "\\\\") if "'" not in command else command)
    except ValueError:
        words = command.split()
    start = next((index for index, word in enumerate(words) if not _VARIABLE.match(word)), 0)
    end = next((index for index, word in enumerate(words) if _SHELL_OPERATOR.fullmatch(word)), None)
    return words[start:end]
