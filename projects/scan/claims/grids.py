"""Tables in any notation, as rows of cells. A cell that spans several places is repeated in each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from projects.scan.claims.markup import is_bold, plain

MAX_COLUMNS = 60

_HTML_TABLE = re.compile(r"<table\b(?:(?!<table\b).)*?</table>", re.DOTALL | re.IGNORECASE)
_HTML_CELL = re.compile(r"<(tr|t[dh])\b([^<>]*)>(.*?)(?=</?t[rdh]\b|</table)", re.DOTALL | re.IGNORECASE)
_TABULAR = re.compile(
    r"\\begin\{(?:tabular|array).*\n((?:(?!\\begin\{tabular)[\s\S])*?)\\end\{(?:tabular|array)"
)
_LATEX_RULE = re.compile(
    r"\\(?:cmidrule|cline)(\(\w*\))?\{[^{}]*\}|\\multirow\{[^{}]*\}\{[^{}]*\}|(?<![\\\d])%.*"
)
_MULTICOLUMN = re.compile(r"\\multicolumn\{(\d\d?)\}\{[^{}]*\}")
_CAPTION = re.compile(r"<caption[^<>]*>([^\n]*)|\\caption\{([^\n]*)")
_RULE = re.compile(r"[\s|+:=─━┼├┤┌┐└┘┬┴-]*")
_BAR = re.compile(r"(?<!\\)[|│┃]")
_COLUMN_RULE = re.compile(r"\s*(={2,}|-{2,})( +(={2,}|-{2,}))+\s*")
_DIRECTIVE = re.compile(r"\s*\.\. (list|csv)-table::(.*)")


@dataclass(frozen=True)
class Cell:
    text: str
    bold: bool
    line: int


@dataclass
class Grid:
    rows: list[list[Cell]]
    lines: range
    caption: str = ""


def take_grids(text: str) -> tuple[list[Grid], str]:
    """The tables, and the text with their lines left blank."""
    grids: list[Grid] = []
    lines = text.split("\n")
    for reader in (_html, _latex, _directives, _barred, _aligned):
        for grid in list(reader(lines)):
            lines[grid.lines.start - 1 : grid.lines.stop - 1] = [""] * len(grid.lines)
            width = min(max(map(len, grid.rows), default=0), MAX_COLUMNS)
            grid.rows = [(row + [_cell("", row[0].line)] * width)[:width] for row in grid.rows if row]
            grids.append(grid)
    return grids, "\n".join(lines)


def _cell(markup: str, line: int) -> Cell:
    return Cell(" ".join(plain(markup[:2000]).split())[:200], is_bold(markup), line)


def _matches(pattern: re.Pattern[str], text: str, line: int = 1) -> Iterator[tuple[re.Match[str], range]]:
    """Each match with the lines that it covers."""
    position = 0
    for found in pattern.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        yield found, range(line, line + found[0].count("\n") + 1)


def _caption(text: str) -> str:
    found = _CAPTION.search(text)
    return plain((found[1] or found[2] or "").partition("</caption")[0][:500]) if found else ""


def _span(attributes: str, name: str) -> int:
    found = re.search(rf"{name}\W+(\d\d?)", attributes, re.IGNORECASE)
    return int(found[1]) if found else 1


def _html(lines: list[str]) -> Iterator[Grid]:
    for table, covered in _matches(_HTML_TABLE, "\n".join(lines)):
        places: dict[int, dict[int, Cell]] = {}
        row = 0
        for found, at in _matches(_HTML_CELL, table[0], covered.start):
            if found[1].lower() == "tr":
                row += 1
                continue
            start = next((n for n in range(MAX_COLUMNS) if n not in places.get(row, {})), MAX_COLUMNS)
            columns = range(start, start + _span(found[2], "colspan"))
            for below in range(row, row + _span(found[2], "rowspan")):
                places.setdefault(below, {}).update(dict.fromkeys(columns, _cell(found[3], at.start)))
        rows = [[cells[column] for column in sorted(cells)] for cells in places.values()]
        yield Grid(rows, covered, _caption(table[0]))


def _latex(lines: list[str]) -> Iterator[Grid]:
    for table, covered in _matches(_TABULAR, "\n".join(lines)):
        rows, line = [], covered.start + 1
        for row in _LATEX_RULE.sub("", table[1]).split("\\\\"):
            line += row.count("\n")
            cells: list[Cell] = []
            for markup in re.split(r"(?<!\\)&", row):
                spanning = _MULTICOLUMN.search(markup)
                cells += [_cell(_MULTICOLUMN.sub("", markup), line)] * (int(spanning[1]) if spanning else 1)
            rows.append(cells)
        yield Grid(rows, covered, _caption("\n".join(lines[max(covered.start - 6, 0) : covered.stop + 2])))


def _directives(lines: list[str]) -> Iterator[Grid]:
    """reStructuredText's list-table and csv-table."""
    for start, opening in enumerate(lines, 1):
        if not (directive := _DIRECTIVE.match(opening)):
            continue
        rows: list[list[Cell]] = []
        end = start
        while end < len(lines) and not lines[end][:1].strip() and not _DIRECTIVE.match(lines[end]):
            text, end = lines[end].strip().removeprefix(":header:"), end + 1
            if directive[1] == "csv" and text and text[0] != ":":
                rows.append([_cell(part.strip(' "'), end) for part in text.split(",")])
            elif text.startswith("* -"):
                rows.append([_cell(text[3:], end)])
            elif rows and text.startswith("-"):
                rows[-1].append(_cell(text[1:], end))
        yield Grid(rows, range(start, end + 1), directive[2].strip())


def _barred(lines: list[str]) -> Iterator[Grid]:
    """Markdown's tables, reStructuredText's grids, and those that programs print."""
    numbered = enumerate((line.strip().lstrip("> ") for line in lines), 1)
    for barred, group in groupby(
        numbered, lambda each: bool(_BAR.search(each[1])) or "-+-" in each[1] or "=+=" in each[1]
    ):
        run = list(group)
        body = [(number, text) for number, text in run if not _RULE.fullmatch(text)]
        if barred and len(body) > 1 and (len(body) < len(run) or all(_BAR.match(text) for _, text in body)):
            rows = [[_cell(part, n) for part in _BAR.split(text.removeprefix("|"))] for n, text in body]
            yield Grid(rows, range(run[0][0], run[-1][0] + 1))


def _aligned(lines: list[str]) -> Iterator[Grid]:
    """Columns marked out by a rule with gaps, as in reStructuredText's simple tables, or by spaces alone."""
    for filled, group in groupby(enumerate(lines, 1), lambda each: bool(each[1].strip(" `~"))):
        run = list(group)
        body = [(number, text) for number, text in run if filled and not _RULE.fullmatch(text)]
        if rule := next((text for _, text in run if _COLUMN_RULE.fullmatch(text)), None):
            starts = [0, *(found.end() for found in re.finditer(r"(?<=\S) +(?=\S)", rule)), None]
            parts = [[text[start:end] for start, end in pairwise(starts)] for _, text in body]
        else:
            body = [(number, text) for number, text in body if not text.startswith("```")]
            parts = [re.split(r"\s{2,}|\t", text.strip()) for _, text in body]
            if (
                len(set(map(len, parts))) != 1
                or len(parts[0]) < 2
                or re.search(r"[:=#]|\d\.\d|--", body[0][1])
            ):
                continue
        if len(body) > 1:
            rows = [[_cell(part, n) for part in row] for (n, _), row in zip(body, parts, strict=True)]
            yield Grid(rows, range(body[0][0], body[-1][0] + 1))
