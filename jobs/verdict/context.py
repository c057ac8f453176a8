"""What the lines above say about the next number: its heading, its split, how far training has come."""

import re

from jobs.verdict.position import Position
from projects.scan.vocabulary import Metric, Name, Split, Vocabulary

_TITLE = re.compile(r"^\s*(?:[=*#~>-]{2,}|#|\[[^\]]+\]$).*\w|:$")
_ANNOUNCES_RESULTS = re.compile(
    r"result|metric|report|performance|scor(?:e|ing)|evaluat|结果|评估", re.IGNORECASE
)
_STARTS_PASS = re.compile(
    r"\W*(?:(?:start(?:ing)?|begin|running|now|final|开始)\s*)?(?:test|validat|测试|验证)", re.I
)
_NAMES_TOPIC = re.compile(
    r"data ?set|model|method|task|loading|training|running|evaluat(?:e|ing)", re.IGNORECASE
)
_SETTINGS_TITLE = re.compile(r"param(?:eter)?s\W*$", re.IGNORECASE)
_FIELD = re.compile(r"[:=]\s*\S|\d\.\d")
_MAX_HEADING = 200


class Context:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._read = vocabulary.read
        self.trial = 0
        """Goes up when training starts over, as for another seed or model."""
        self.clock = 0
        """Goes up when training moves on. A later reading replaces an earlier one only across a tick."""
        self.part: str | None = None
        self.split: Split | None = None
        self.metric: Metric | None = None
        self.heading = Name()
        self.topic = Name()
        self.title = ""
        """The last line that is set off as a heading."""
        self.under_epoch = False
        """The last heading was an epoch's."""
        self.aside = False
        """Inside a block of settings or of quoted results."""
        self._aside_indent: int | None = None
        self._epoch: int | None = None
        self._step: int | None = None

    @property
    def count(self) -> int | None:
        return self._step if self._epoch is None else self._epoch

    def move_to(self, position: Position) -> None:
        if position.part and position.part != self.part:
            self.part, self._epoch, self._step = position.part, None, None
            self.trial += 1
        if position.count is None:
            return
        if position.epoch is not None:
            restarted = self._epoch is not None and position.epoch < self._epoch and position.epoch <= 1
        else:
            restarted = self._epoch is None and (position.step or 0) < (self._step or 0)
        epoch = self._epoch if position.epoch is None else position.epoch
        step = self._step if position.step is None else position.step
        if (epoch, step) != (self._epoch, self._step):
            self._epoch, self._step = epoch, step
            self.trial += restarted
            self.clock += 1
            self.split = None

    def enter(self, line: str) -> None:
        """Called for every line, before it is read: a block ends at a blank line or a dedent."""
        if not self.aside:
            return
        indent = len(line) - len(line.lstrip()) if line else -1
        if self._aside_indent is None:
            self._aside_indent = indent if line else None
        elif indent < min(self._aside_indent, 1):
            self.aside = False

    def take_text(self, line: str, position: Position) -> None:
        """A line with no result on it."""
        if len(line) > _MAX_HEADING or not any(map(str.isalpha, line)):
            return
        name = self._read(line)
        titled = bool(_TITLE.search(line))
        if position.count is not None:
            self.under_epoch, self.aside = True, False
            self.split = name.split if name.split != "train" else None
        elif titled or not _FIELD.search(line):
            self._take_heading(line, name, titled)
        elif name.split and name.split != "train" and position.in_pass:
            self.split = name.split
        if position.count is None and name.tags and (titled or _NAMES_TOPIC.search(line)):
            self.topic = name

    def _take_heading(self, line: str, name: Name, titled: bool) -> None:
        announces = bool(_ANNOUNCES_RESULTS.search(line))
        self.heading = name
        if titled:
            self.title = line.strip(" =*#~>-:")
        self.under_epoch = self.under_epoch and bool(name.splits)
        if not (self.aside and self._aside_indent and line[0].isspace()):
            is_aside = name.marks & {"quoted", "setting"} or _SETTINGS_TITLE.search(line)
            self.aside = bool(is_aside and (titled or announces) and not line.lower().startswith("load"))
            self._aside_indent = None
        if name.metric and len(name.tags) <= 1:
            self.metric = name.metric
        if name.split == "train":
            names_set = announces or re.search(r"\bset\b|^\W*train(?:ing)?:$", line, re.IGNORECASE)
            self.split = (
                "train" if names_set and not re.search("complete|finish|done|load", line, re.I) else None
            )
        elif name.splits and (titled or announces or _STARTS_PASS.match(line) or not name.tags):
            self.split = name.split
        elif titled and (self.split == "train" or name.marks & {"final", "summary"}):
            self.split = None
        if "summary" in name.marks:
            self.part = None
