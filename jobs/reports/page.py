"""A document as one HTML file, which has no script and loads nothing."""

from html import escape
from pathlib import Path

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

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<header><h1>{title}</h1><p>{byline}</p></header>
<main>
{sections}
</main>
</body>
</html>
"""
_DIFF_LINES = {"+": "ins", "-": "del"}


def as_html(document: Document) -> str:
    sections = (
        "\n".join(["<section>", _tag("h2", section.title), *map(_block, section.blocks), "</section>"])
        for section in document.sections
    )
    return _PAGE.format(
        title=_text(document.title),
        byline=_text(document.byline),
        style=Path(__file__).with_suffix(".css").read_text(encoding="utf-8"),
        sections="\n".join(sections),
    )


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return _tag("p", block.text)
        case Subheading():
            return _tag("h3", block.text)
        case Bullets():
            return f"<ul>{_tags('li', block.items)}</ul>"
        case Facts():
            return (
                f"<dl>{''.join(_tag('dt', label) + _tag('dd', value) for label, value in block.known)}</dl>"
            )
        case Table():
            return _table(block)
        case Quote():
            lines = block.text.rstrip("\r\n").replace("\r\n", "\n").split("\n")
            marks = _DIFF_LINES if block.is_diff else {}
            return "<pre>" + "\n".join(_tag(marks.get(line[:1], "span"), line) for line in lines) + "</pre>"


def _table(table: Table) -> str:
    rows = "".join(
        ('<tr class="stressed">' if number == table.stressed else "<tr>") + _tags("td", row) + "</tr>"
        for number, row in enumerate(table.rows)
    )
    return f"<table><thead><tr>{_tags('th', table.columns)}</tr></thead><tbody>{rows}</tbody></table>"


def _tags(name: str, texts: list[str]) -> str:
    return "".join(_tag(name, text) for text in texts)


def _tag(name: str, text: str) -> str:
    return f"<{name}>{_text(text)}</{name}>"


def _text(text: str) -> str:
    return escape(visible(text))
