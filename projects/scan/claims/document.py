"""A README as tables, paragraphs and code blocks, each with the text that introduces it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from markdown_it import MarkdownIt

from projects.scan.claims.grids import Grid, take_grids
from projects.scan.claims.markup import plain

MAX_PASSAGE = 5000

_COMMENT = re.compile(r"<!--(?:(?!<!--).)*?-->", re.DOTALL)
_HTML_HEADING = re.compile(r"<(?:h([1-6])|summary)\b[^<>]*>(.{0,500}?)</(?:h\d|summary)>", re.DOTALL)
_RST_UNDERLINE = re.compile(r"^([~^*#\"+])\1{3,}$", re.MULTILINE)


@dataclass(frozen=True)
class Block:
    kind: Literal["heading", "paragraph", "item", "code", "table"]
    line: int
    text: str = ""
    level: int = 0
    language: str = ""
    grid: Grid | None = None
    headings: tuple[str, ...] = ()
    """The nearest first."""
    lead: str = ""
    """The paragraph before it, in its section."""

    @property
    def surroundings(self) -> tuple[str, ...]:
        """The nearest first."""
        return self.grid.caption if self.grid else "", self.lead, *self.headings


def read_blocks(path: str, text: str) -> list[Block]:
    text = _COMMENT.sub(lambda found: "\n" * found[0].count("\n"), text)
    grids, rest = take_grids(text)
    if not path.lower().endswith((".md", ".markdown")):
        rest = _RST_UNDERLINE.sub("----", rest)
    tables = [Block("table", grid.lines.start, grid=grid) for grid in grids if grid.rows]
    return list(_placed(sorted([*_passages(rest), *tables], key=lambda block: block.line)))


def _passages(text: str) -> Iterator[Block]:
    tokens = MarkdownIt("commonmark").disable("inline").parse(text)
    for place, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 1
        content = token.content[:MAX_PASSAGE]
        if token.type in ("fence", "code_block") or content.startswith("<pre"):
            yield Block("code", line + (token.type == "fence"), token.content, language=token.info.lower())
        elif token.type == "inline" and tokens[place - 1].type == "heading_open":
            yield Block("heading", line, plain(content), int(tokens[place - 1].tag[1]))
        elif content:
            for found in _HTML_HEADING.finditer(content):
                yield Block("heading", line, plain(found[2]).strip(), int(found[1] or 6))
            if (seen := plain(content)).strip():
                yield Block("item" if token.level > 2 else "paragraph", line, seen)


def _placed(blocks: list[Block]) -> Iterator[Block]:
    headings: dict[int, str] = {}
    lead = ""
    for block in blocks:
        if block.kind == "heading":
            headings = {level: text for level, text in headings.items() if level < block.level}
            headings[block.level] = block.text[:200]
            lead = ""
        yield replace(block, headings=tuple(reversed(headings.values())), lead=lead)
        if block.kind == "paragraph" or (block.kind == "item" and not re.search(r"\d\.\d", block.text)):
            lead = " ".join(block.text.split())[-400:]
