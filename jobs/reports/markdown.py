"""A document as CommonMark with GitHub's tables."""

import re

from jobs.reports.document import (
    Block,
    Bullets,
    Document,
    Facts,
    Paragraph,
    Quote,
    Subheading,
    Table,
    visible,
)

# Markup anywhere; an underscore that is not inside a word; what starts a list; what would become a link.
_MARKUP = re.compile(
    r"[\\`*\[\]<>|&~$#@]|(?<![^\W_])_|_(?![^\W_])|^[-+](?!\d)|:(?=//)|(?<=www)\.", re.IGNORECASE
)
_LIST_NUMBER = re.compile(r"^(\d+)(?=[.)]( |$))")


def as_markdown(document: Document) -> str:
    parts = [f"# {_text(document.title)}", _text(document.byline)]
    for section in document.sections:
        parts += [f"## {_text(section.title)}", *map(_block, section.blocks)]
    return "\n\n".join(parts) + "\n"


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return _text(block.text)
        case Subheading():
            return f"### {_text(block.text)}"
        case Bullets():
            return "\n".join(f"- {_text(item)}" for item in block.items)
        case Facts():
            return "\n".join(f"- **{_text(label)}:** {_text(value)}" for label, value in block.known)
        case Table():
            rows = [_row(row, number == block.stressed) for number, row in enumerate(block.rows)]
            return "\n".join([_row(block.columns), "|---" * len(block.columns) + "|", *rows])
        case Quote():
            text = visible(block.text).rstrip("\n")
            fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`+", text))])
            return f"{fence}{'diff' if block.is_diff else 'text'}\n{text}\n{fence}"


def _row(cells: list[str], stressed: bool = False) -> str:
    texts = (f"**{text}**" if stressed and text else text for text in map(_text, cells))
    return f"| {' | '.join(texts)} |"


def _text(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(visible(text).split()))
    return _LIST_NUMBER.sub(r"\1\\", escaped)
