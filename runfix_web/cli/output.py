"""What a command answers, and how that reaches a person or a program."""

import json
import re
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from rich.console import Console, RenderableType
from rich.text import Text

# Colour codes and other escape sequences, then any control or text-direction character that is left.
_CONTROLS = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
)


class ExitCode(IntEnum):
    DONE = 0
    NO = 1
    BAD_INPUT = 2
    WAITING = 3


@dataclass(frozen=True)
class Reply:
    data: Mapping[str, Any]
    view: RenderableType
    exit_code: ExitCode = ExitCode.DONE


def harmless(text: str) -> str:
    """`text` without anything that a terminal would obey."""
    return _CONTROLS.sub("", text)


def plain(text: object, style: str = "") -> Text:
    """Anything that may come from a repository or a user is shown through this."""
    return Text(harmless(str(text)), style=style, overflow="fold")


def console(*, stderr: bool = False) -> Console:
    # A pipe has no width, and a name that is folded can't be searched for.
    width = None if (sys.stderr if stderr else sys.stdout).isatty() else 160
    return Console(stderr=stderr, width=width, markup=False, emoji=False, highlight=False)


def failure(code: str, message: str, exit_code: ExitCode = ExitCode.BAD_INPUT) -> Reply:
    view = Text.assemble(("Error: ", "bold red"), plain(message))
    return Reply({"error": {"code": code, "message": message}}, view, exit_code)


class Output:
    """With `--json`, stdout gets the first reply and nothing else."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self._stdout = sys.stdout
        self._answered = False

    @property
    def may_ask(self) -> bool:
        return not self.as_json and all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))

    def send(self, reply: Reply) -> None:
        if self.as_json and not self._answered:
            print(json.dumps(reply.data, indent=2, allow_nan=False), file=self._stdout, flush=True)
        else:
            # Bare text is left for the terminal to wrap, so that links and commands can be copied.
            terminal = console(stderr="error" in reply.data)
            terminal.print(reply.view, soft_wrap=isinstance(reply.view, Text), crop=False)
        self._answered = True
