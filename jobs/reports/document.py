"""What a report is made of. Every string is plain text, which each rendering escapes."""

import re
from dataclasses import dataclass

_UNSEEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


@dataclass(frozen=True)
class Paragraph:
    text: str


@dataclass(frozen=True)
class Subheading:
    text: str


@dataclass(frozen=True)
class Bullets:
    items: list[str]


@dataclass(frozen=True)
class Facts:
    """Labelled values. Those that are None are not shown."""

    values: dict[str, str | None]

    @property
    def known(self) -> list[tuple[str, str]]:
        return [(label, value) for label, value in self.values.items() if value is not None]


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[list[str]]
    stressed: int | None = None
    """The row that stands out."""


@dataclass(frozen=True)
class Quote:
    """Shown character for character."""

    text: str
    is_diff: bool = False


Block = Paragraph | Subheading | Bullets | Facts | Table | Quote


@dataclass(frozen=True)
class Section:
    title: str
    blocks: list[Block]


@dataclass(frozen=True)
class Document:
    title: str
    byline: str
    sections: list[Section]


def visible(text: str) -> str:
    """Control and text-direction characters could hide or reorder words, so they are spelt out."""
    return _UNSEEN.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))
