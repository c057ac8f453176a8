"""CPython's tracebacks, whole or in part, read into chains of exceptions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from jobs.diagnosis.facts import Fault, Frame
from jobs.diagnosis.logs.lines import HEADER, Line
from jobs.diagnosis.logs.patterns import says

END = "```"
"""A line that ends a message."""
_MOST_MESSAGE_LINES, _MOST_FRAMES, _MOST_STRAY_LINES = 80, 200, 12

_FRAME = re.compile(
    r'\s*(?:> )?File ["“](?P<path>[^"”]+)["”](?:, line (?P<line>\d{1,9}))?(?:, in (?P<function>\S+).*|, in)?$'
)
_AUTOGRAPH_FRAME = re.compile(r"\s+(?P<path>\S+\.py):(?P<line>\d{1,9}) (?P<function>\w+)(?: +\*+)?$")
_NAMED = re.compile(r"(?P<type>(?:[\w<>]+\.)*[A-Za-z_]\w*)(?:\([\w.]+\))?(?::(?: |$)(?P<message>.*)|$)")
_REPR = re.compile(r"(?P<type>\w+(?:Error|Exception))\((?P<quote>['\"]?)(?P<message>.*)(?P=quote)\)$")
_EXCEPTION_NAME = re.compile(
    r"(?:Error|Exception|ExceptionGroup|[a-z]Interrupt|SystemExit|StopIteration|[a-z]NotFound|[a-z]Conflict)$"
)
_LIKELY_NAME = re.compile(
    r"\.(?:[A-Z_]\w*|\w*error|timeout)$|^_?[A-Z]+[a-z]+[A-Z]\w*$|^(?:Failed|Empty|error)$"
)
_DECORATION = re.compile(r"\s*(?:[\^~ ]+$|[│└├]|\[Previous line repeated|\.\.\.)")
_JOINS = re.compile(r"\s*(?:During handling of the above exception|The above exception was the direct cause)")
_CRASH = "Fatal Python error: "


@dataclass
class Chain:
    """One printed traceback, with the exceptions that it links."""

    process: str
    intro: list[str]
    """The lines just before it."""
    faults: list[Fault] = field(default_factory=list)
    """Earliest first."""
    hosts: list[Fault] = field(default_factory=list)
    """The exceptions in whose message it was printed, outermost first."""


def summary(fault: Fault) -> str:
    return f"{fault.type}: {fault.message}"


def is_exception(text: str) -> bool:
    named = _NAMED.match(text.strip())
    return bool(named and _EXCEPTION_NAME.search(named["type"]))


def joins_chain(text: str) -> bool:
    return _JOINS.match(text) is not None


def read_chains(lines: Iterable[Line], process: str) -> list[Chain]:
    """`lines` are those of one process, or of several that can't be told apart."""
    reader = _Reader(process)
    for line in lines:
        reader.feed(line)
    reader.close_message()
    return [chain for chain in reader.chains if chain.faults]


class _Reader:
    """It is in a stack, in a message, or between tracebacks."""

    def __init__(self, process: str) -> None:
        self.process = process
        self.chains: list[Chain] = []
        self.recent: list[str] = []
        self.joined = False
        """The next exception belongs to the last chain."""
        self.stack: list[Frame] | None = None
        self.interleaved = False
        self.awaiting_code: int | None = None
        self.strays = 0
        self.fault: Fault | None = None
        self.message: list[str] = []
        self.margin = 0
        self.quoting = False

    def feed(self, line: Line) -> None:
        text = line.text
        if self.fault and self._quotes_stack(text):
            return
        if text.strip() == HEADER:
            self._open_stack()
        elif joins_chain(text):
            self.close_message()
            self.stack, self.joined = None, bool(self.chains)
        elif place := _FRAME.match(text) or (self._in_autograph() and _AUTOGRAPH_FRAME.match(text)):
            self._add_frame(line, place)
        elif self.stack is not None:
            self._read_stack(line)
        else:
            self._read_text(line)
        if text.strip():
            self.recent = [*self.recent[-1:], text]

    def close_message(self) -> None:
        if self.fault:
            self.chains[-1].faults.append(self._finished())
        self.fault, self.quoting = None, False

    def _finished(self) -> Fault:
        assert self.fault
        # IPython and pip draw rules around their tracebacks.
        message = re.sub(r"\n-{20,}$", "", "\n".join(self.message).strip()).rstrip()
        return self.fault.model_copy(update={"message": message})

    def _is_host(self) -> bool:
        return self.fault is not None and says(summary(self._finished()), "fault.host")

    def _in_autograph(self) -> bool:
        return bool(self.message) and self.message[0].endswith(" code:")

    def _quotes_stack(self, text: str) -> bool:
        skipped = self.quoting and (text.startswith(" ") or not text or _FRAME.match(text) is not None)
        self.quoting = skipped or says(text, "line.quoted_stack")
        return skipped

    def _begin(self) -> None:
        """Choose the chain of the exception that starts here."""
        if self._is_host():
            chain = self.chains[-1]
            chain.hosts += [*chain.faults, self._finished()]
            chain.faults, self.fault = [], None
        else:
            self.close_message()
            if not self.joined:
                self.chains.append(Chain(self.process, self.recent))
        self.joined = False

    def _open_stack(self) -> None:
        self.interleaved = self.stack is not None
        if self.stack is None:
            self._begin()
            self.stack = []
        self.strays, self.awaiting_code = 0, None

    def _add_frame(self, line: Line, place: re.Match[str]) -> None:
        if self.stack is None:
            self._open_stack()
        assert self.stack is not None
        number = int(place["line"]) if place["line"] else None
        frame = Frame(path=place["path"], line=number, function=place["function"], log_line=line.number)
        seen = [(each.path, each.line) for each in self.stack] if self.interleaved else []
        if (frame.path, frame.line) in seen:
            self.awaiting_code = seen.index((frame.path, frame.line))
        else:
            if len(self.stack) == _MOST_FRAMES:
                del self.stack[_MOST_FRAMES // 2]
            self.stack.append(frame)
            self.awaiting_code = len(self.stack) - 1
        self.strays = 0

    def _read_stack(self, line: Line) -> None:
        assert self.stack is not None
        text = line.text.strip()
        if not text or _DECORATION.match(line.text):
            return
        if text.startswith(_CRASH):
            self._open_message(line, _CRASH.rstrip(": "), text.removeprefix(_CRASH))
        elif (named := _NAMED.match(text)) and self._ends_stack(named, line.text):
            self._open_message(line, named["type"], named["message"] or "")
        elif self.awaiting_code is not None and not says(text, "line.progress"):
            self.stack[self.awaiting_code] = self.stack[self.awaiting_code].model_copy(update={"code": text})
            self.awaiting_code = None
        elif not line.text.startswith("    "):
            self.strays += 1
            if self.strays > _MOST_STRAY_LINES:
                self.stack = None

    def _ends_stack(self, named: re.Match[str], text: str) -> bool:
        name = named["type"]
        if _EXCEPTION_NAME.search(name):
            return named["message"] is not None or self.awaiting_code is None or not text.startswith(" ")
        if not self.stack or (
            text.startswith(" ") and (self.awaiting_code is not None or not named["message"])
        ):
            return False
        raised = self.stack[-1].code.startswith(f"raise {name.rpartition('.')[2]}")
        return raised or name.endswith("Warning") or _LIKELY_NAME.search(name) is not None

    def _read_text(self, line: Line) -> None:
        text = line.text.strip()
        if named := self._bare_exception(text):
            self._begin()
            self._open_message(line, named["type"], named["message"] or "")
        elif self.fault and self.message == [""] and text.startswith(": "):
            self.message = [text.removeprefix(": ")]
        elif self.fault and self._ends_message(line.text) and not self._is_host():
            self.close_message()
        elif self.fault and len(self.message) < _MOST_MESSAGE_LINES:
            self.message.append(line.text[: self.margin].lstrip() + line.text[self.margin :])

    def _bare_exception(self, text: str) -> re.Match[str] | None:
        """An exception with no stack above it. Within a message it is only more of the message."""
        if self.fault and not self._is_host():
            restated = text.startswith(f"{self.fault.qualified_type}: {self.message[0][:20]}")
            if self.fault.frames and not restated and not says(summary(self.fault), "fault.one_line"):
                return None
        if self.recent and "Error in call to target" in self.recent[-1]:
            # Hydra quotes the exception, which adds nothing if its traceback came first.
            return None if self.fault and self.chains[-1].faults else _REPR.match(text)
        named = _NAMED.match(text.strip("`") if text.startswith("`") else text)
        if named and named["message"] is not None and named["type"] != "Error" and is_exception(named[0]):
            return named
        return named if named and named[0] in ("MemoryError", "KeyboardInterrupt") else None

    def _ends_message(self, text: str) -> bool:
        assert self.fault
        return (
            says(summary(self.fault), "fault.one_line")
            or any(says(text, key) for key in ("line.after_message", "line.progress"))
            or (says(text, "line.prompt") and not text.startswith("+"))
            or (says(text[:20], "line.work") and not text.startswith((" ", "\t")))
        )

    def _open_message(self, line: Line, name: str, message: str) -> None:
        # Processes that fail together write over each other's line ends.
        first, glued, second = message.partition(f"{name}: ")
        message = first if glued and first and second.startswith(first) else message
        self.fault = Fault(
            type=name.rpartition(".")[2],
            qualified_type=name,
            message=message,
            frames=self.stack or [],
            log_line=line.number,
            test=line.test,
        )
        self.message, self.stack = [message], None
        self.margin = len(line.text) - len(line.text.lstrip())
