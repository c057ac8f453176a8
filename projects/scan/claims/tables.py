"""The results in a table, with methods as rows or as columns."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from projects.scan.claims.cues import cue, says
from projects.scan.claims.document import Block
from projects.scan.claims.figures import (
    NUMBER,
    Figure,
    first_metric,
    is_measured,
    is_plausible,
    meaning,
    target_name,
)
from projects.scan.claims.grids import Cell
from projects.scan.claims.ownership import Identity, is_borrowed, is_quoted

_AFTER_VALUE = re.compile(r"\s*($|[(\[↑↓,;]|[+-]\d|[^\w\s]+$)")
_ASIDE = re.compile(r"\([^()]*\)")
_ARROW = re.compile("[↑↓]")


@dataclass
class _Row:
    cells: list[Cell]
    labels: list[str]
    """Its words, with blanks filled from the row above."""
    group: str
    """The row that heads its part of the table."""

    @property
    def label(self) -> str:
        return " ".join(filter(None, self.labels))


def _values(text: str) -> list[tuple[str, re.Match[str]]]:
    """The numbers of a cell such as `76.1 / 92.9` or `Acc: 81.0 %`, each with the words beside it."""
    found = []
    for part in re.split(r"/(?![^()]*\))", text):
        number = next((each for each in NUMBER.finditer(part) if is_measured(each)), None) or NUMBER.search(
            part
        )
        if not number:
            continue
        before, after = part[: number.start()].strip(" ~≈"), part[number.end() :]
        before_is_name = before.endswith((":", "=")) or is_measured(number)
        if before and not (before_is_name and meaning(before).metric):
            return []
        if _AFTER_VALUE.match(after):
            found.append((before, number))
        elif is_measured(number) and len(after.split()) <= 3 and meaning(after).metric:
            found.append((after, number))
    return found


def _share(label: str, place: int, count: int) -> str:
    """Of `Top-1 / Top-5 error`, the words for one of a cell's several numbers."""
    pair = re.search(r"[^\s/()]+" + r" ?/ ?[^\s/()]+" * (count - 1), label) if count > 1 else None
    return label.replace(pair[0], pair[0].split("/")[place]) if pair else label


def _is_no_result(label: str) -> bool:
    """A setting, a size or a gain."""
    if says(label, "change") or says(_ASIDE.sub("", label), "knob"):
        return True
    metric = meaning(label).metric
    if metric and metric.name != "loss":
        return False
    return says(label, "setting") or bool(re.search(r"#|\([MGKBsh]\)|/s\b", label))


def _header_depth(rows: list[list[Cell]]) -> int:
    for depth, row in enumerate(rows[:4]):
        numbers = [number for cell in row[1:] for _, number in _values(cell.text)]
        if depth == 0:
            if meaning(row[0].text).metric and len(row) <= 3 and any(map(is_measured, numbers)):
                return 0
        elif (
            any(map(is_measured, numbers))
            or (numbers and row[0].text not in ("", rows[0][0].text))
            or len({cell.text for cell in row} - {""}) < 2
            or (row[0].text and {"-", "✓"} & {c.text for c in row})
        ):
            return depth
    return 1


def _headers(rows: list[list[Cell]], width: int) -> list[str]:
    """One label for each column. A blank in an upper row continues the cell to its left."""
    parts: list[list[str]] = [[] for _ in range(width)]
    for row in rows:
        text = ""
        for column, cell in enumerate(row):
            text = cell.text or (text if row is not rows[-1] and column > 1 else "")
            parts[column].append(text)
    return [" ".join(dict.fromkeys(filter(None, each))) for each in parts]


class _Table:
    def __init__(self, block: Block, cells: list[list[Cell]], identity: Identity, usual: str | None) -> None:
        self.block, self.identity = block, identity
        depth, width = _header_depth(cells), len(cells[0])
        self.headers = _headers(cells[:depth], width)
        body = cells[depth:]
        self.columns = [n for n in range(1, width) if any(_values(row[n].text) for row in body)]
        if meaning(self.headers[0]).metric and all(_values(row[0].text) for row in body):
            self.columns.insert(0, 0)
        self.label_columns = [n for n in range(width) if n not in self.columns]
        self.columns = [n for n in self.columns if not self._is_setting(self.headers[n])]
        self.rows = list(self._rows(body))
        self.corner = " ".join(self.headers[n] for n in self.label_columns)
        self.metric_columns = [n for n in self.columns if meaning(self.headers[n]).metric]
        self.metric_rows = not self.metric_columns and any(meaning(row.label).metric for row in self.rows)
        self.own_columns = self._own_columns()
        self.own_rows = self._own_rows()
        self.stated_metric = first_metric([self.corner, *block.surroundings])
        self.usual_metric = usual

    def _is_setting(self, header: str) -> bool:
        """`sigma=25` and `10 layers` are conditions under which a result was measured."""
        condition = re.search(r"= ?\d|^\d", header) and not says(header, "change")
        return _is_no_result(header) and not condition

    def _rows(self, body: list[list[Cell]]) -> Iterator[_Row]:
        group, above = "", [""] * len(self.label_columns)
        for cells in body:
            texts = {cell.text for cell in cells} - {""}
            if len(texts) == 1 and not _values(min(texts)):
                group = min(texts)
                continue
            labels = [cells[n].text for n in self.label_columns]
            blank = next((n for n, text in enumerate(labels) if text), len(labels))
            above = above[:blank] + labels[blank:]
            # Links such as "paper" or "model" at the end of a row say nothing about whose it is.
            last = max(self.columns, default=0)
            kept = [
                text if n < last or says(text, "own") else ""
                for n, text in zip(self.label_columns, above, strict=True)
            ]
            yield _Row(cells, kept, group)

    def _own_columns(self) -> set[int]:
        """Empty where the columns are not methods."""
        own = {self.columns[n] for n in self.identity.own_among([self.headers[n] for n in self.columns])}
        if own or self.metric_columns or not (self.metric_rows or says(self.headers[0], "data_axis")):
            return own
        bold = Counter(n for row in self.rows for n in self.columns if row.cells[n].bold)
        several_methods = len(self.columns) > 2 and not says(" ".join(self.headers), "data_set")
        return {bold.most_common(1)[0][0]} if bold and several_methods else set()

    def _own_rows(self) -> set[int]:
        places = range(len(self.rows))
        own = self.identity.own_among([row.label for row in self.rows])
        own |= {n for n in places if says(self.rows[n].group, "own")}
        if self.own_columns and not any(says(row.label, "own") for row in self.rows):
            return set(places)
        if own:
            return own
        unquoted = {n for n in places if not is_quoted(f"{self.rows[n].group} {self.rows[n].label}")}
        if self.metric_rows or (says(self.corner, "data_axis") and not says(self.corner, "comparison")):
            return unquoted
        results = {n for n in unquoted if not re.match(r"(?i)av(era)?g|mean", self.rows[n].label)}
        if bold := {n for n in results if any(self.rows[n].cells[c].bold for c in self.label_columns[:2])}:
            return bold
        winners = Counter(n for n in results for c in self.columns if self.rows[n].cells[c].bold)
        compares = says(" ".join([self.corner, *self.block.surroundings[:3]]), "comparison")
        if winners and compares:
            return {winners.most_common(1)[0][0]}
        return {n for n in unquoted or places if self.identity.is_in_title(self.rows[n].label)} or unquoted

    def _is_own_column(self, column: int, header: str) -> bool:
        if is_quoted(
            header if says(header, "own") or not self._has_aside(column) else _ASIDE.sub("", header)
        ):
            return False
        if not self.own_columns or column in self.own_columns:
            return True
        compared = {meaning(self.headers[n]).metric for n in self.own_columns}
        return column in self.metric_columns and meaning(header).metric not in compared

    def _has_aside(self, column: int) -> bool:
        """As under `Accuracy (paper)`, where cells read `91.2 (91.5)`."""
        return any(_ASIDE.search(row.cells[column].text) for row in self.rows)

    def _metric(self, beside: str, header: str, row: _Row) -> str | None:
        """The words that name what a cell measures."""
        row_labels = [] if self.metric_columns else [*row.labels, row.group]
        if named := next((text for text in (beside, header, *row_labels) if meaning(text).metric), None):
            bare_cutoff = (
                re.fullmatch(r"(?i)top.?\d+\W*", named) and "err" in (self.stated_metric or "").lower()
            )
            return f"{named} error" if bare_cutoff else named
        if self.metric_rows:
            return row.label
        if _ARROW.search(header):
            return header
        if self.metric_columns:
            return self.stated_metric or header if says(header, "data_set") else header
        if self.stated_metric:
            return self.stated_metric
        about = " ".join([*self.headers, *self.block.surroundings[:3]])
        compares = self.own_columns or any(self.identity.owns(each.label) for each in self.rows)
        if compares or (says(about, "results") and not says(about, "setup")):
            return self.usual_metric or ("score" if self.own_columns else header)
        return None

    def figures(self) -> Iterator[Figure]:
        marked = self.own_columns or any(self.identity.owns(row.label) for row in self.rows)
        borrowed = is_borrowed(self.block) and not marked
        for place, row in enumerate(self.rows):
            if not self._holds_results(row):
                continue
            for column in self.columns:
                values = _values(row.cells[column].text)
                for part, (beside, number) in enumerate(values):
                    header = _share(self.headers[column], part, len(values))
                    own = place in self.own_rows and self._is_own_column(column, header) and not borrowed
                    yield from self._figure(row, column, header, beside, number, own)

    def _holds_results(self, row: _Row) -> bool:
        if self.metric_columns or not (
            self.metric_rows or self.own_columns or says(self.corner, "setup", "setting")
        ):
            return not cue("change").match(row.label.lstrip("%( "))
        return not _is_no_result(row.label)

    def _figure(
        self, row: _Row, column: int, header: str, beside: str, number: re.Match[str], own: bool
    ) -> Iterator[Figure]:
        metric = self._metric(beside, header, row)
        if metric is None or not is_plausible(number, metric):
            return
        known = meaning(metric).metric
        named_here = metric != self.stated_metric and metric != self.usual_metric
        if not (is_measured(number) or (known and (named_here or known.name in ("reward", "return")))):
            return
        nearest = next((n for n in reversed(self.label_columns) if n < column), None)
        repeats = nearest is not None and self.headers.count(self.headers[nearest]) > 1
        row_labels = [row.cells[nearest].text] if repeats and nearest is not None else row.labels
        labels = [row.group, *row_labels, "" if says(header, "data_axis") else header]
        nearby = [header, *row_labels, first_metric(self.block.surroundings[:3]) or ""]
        yield Figure(
            name=target_name(metric, *nearby),
            number=number,
            own=own,
            line=row.cells[column].line,
            block=self.block,
            labels=tuple(text for text in labels if text and (text != metric or says(text, "data_set"))),
            in_percent="%" in metric or "%" in header,
        )


def table_figures(block: Block, identity: Identity, usual_metric: str | None) -> Iterator[Figure]:
    """`usual_metric` stands in where nothing near a table of results says what it measures."""
    if block.grid:
        yield from _Table(block, block.grid.rows, identity, usual_metric).figures()
