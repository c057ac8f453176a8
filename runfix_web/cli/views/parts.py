"""The pieces that every view is made of."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from typing import Any

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from runfix_web.cli.output import plain

Result = Mapping[str, Any]
MOST_SHOWN = 6


def blocks(*parts: RenderableType | None) -> Group:
    """The parts that are there, with an empty line between them."""
    spaced = [each for part in parts if part is not None for each in ("", part)]
    return Group(*spaced[1:])


def facts(rows: Mapping[str, Sequence[Text]]) -> Table | None:
    """Labelled lines. A label with no lines is left out, and a long list is cut short."""
    grid = Table.grid(padding=(0, 2))
    grid.add_column(style="dim", no_wrap=True)
    grid.add_column(overflow="fold")
    for label, lines in rows.items():
        rest = (
            [plain(f"and {len(lines) - MOST_SHOWN} more, which --json lists", "dim")]
            if len(lines) > MOST_SHOWN
            else []
        )
        if lines:
            grid.add_row(label, Text("\n").join([*lines[:MOST_SHOWN], *rest]))
    return grid if grid.row_count else None


def copyable(rows: Mapping[str, object]) -> Group | None:
    """Paths and commands, left for the terminal to wrap so that they can be copied whole."""
    lines = [
        Text.assemble((f"{label:<7}", "dim"), plain(value, "cyan"), no_wrap=True, overflow="ignore")
        for label, value in rows.items()
        if value
    ]
    return Group(*lines) if lines else None


def table(headings: Sequence[str], rows: Iterable[Sequence[object]], empty: str) -> RenderableType:
    grid = Table(box=None, pad_edge=False, header_style="dim")
    for heading in headings:
        grid.add_column(heading, overflow="fold")
    for row in rows:
        grid.add_row(*(cell if isinstance(cell, Text) else plain(cell or "") for cell in row))
    return grid if grid.row_count else plain(empty)


def mark(good: bool, text: str) -> Text:
    return plain(f"✓ {text}", "green") if good else plain(f"✗ {text}", "red")


def sourced(text: str, at: Result | None) -> Text:
    """A statement, followed by the line of the repository that it rests on."""
    if not at:
        return plain(text)
    return Text.assemble(plain(text), plain(f"  {at['path']}:{at['line'] or ''}".rstrip(":"), "dim"))


def words(name: str | None) -> str:
    return (name or "").replace("_", " ").capitalize()


def moment(stamp: str) -> str:
    return datetime.fromisoformat(stamp).astimezone().strftime("%Y-%m-%d %H:%M")
