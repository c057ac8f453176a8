"""Delimited tables as programs and spreadsheets save them: read right, or not at all."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from jobs.verdict.files.facts import WORDS, Entry, UnreadableError
from jobs.verdict.files.records import Cell, Place, Record, are_learning_curves, entries_of, names_history
from projects.scan.vocabulary import read_name
from projects.text import read_text

_DELIMITERS = "\t;|,"
_SAMPLE_ROWS = 200
_DECIMAL_COMMA = re.compile(r"[-+]?(?:0,\d+|\d+,(?:\d{1,2}|\d{4,}))(?:[eE][-+]?\d+)?\s?%?")
_MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_DIGITS_FIRST = re.compile(r"\W{0,3}\d")


def read_table(path: Path) -> Iterator[Entry]:
    text = read_text(path)
    delimiter = max(_DELIMITERS, key=lambda candidate: _fit(text, candidate))
    decimal_comma = any(_DECIMAL_COMMA.fullmatch(c.text) for row in _rows(text, delimiter) for c in row)
    table = _Table(names_history(path.stem))
    for row in _rows(text, delimiter):
        yield from table.take([_with_point(cell) for cell in row] if decimal_comma else row)


def _rows(text: str, delimiter: str) -> Iterator[list[Cell]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(cell.strip() for cell in row):
                yield [Cell(cell.strip().replace("−", "-"), reader.line_num) for cell in row]
    except csv.Error as error:
        raise UnreadableError from error


def _fit(text: str, delimiter: str) -> tuple[bool, int]:
    """Whether the delimiter parts a metric's name from other cells, and how many numbers it frees."""
    rows = list(islice(_rows(text[:100_000], delimiter), _SAMPLE_ROWS))
    cells = [cell for row in rows if len(row) > 1 for cell in row]
    numbers = sum(bool(cell.number or _DECIMAL_COMMA.fullmatch(cell.text)) for cell in cells)
    named = any(read_name(c.text).metric and not set(c.text) & set("\t;|") for c in cells)
    # Commas also split decimals, so they come last.
    return named and numbers > 0 and delimiter != ",", numbers if named or delimiter == "," else 0


def _with_point(cell: Cell) -> Cell:
    if _MAYBE_THOUSANDS.fullmatch(cell.text):
        return replace(cell, text=f"{cell.text}?")
    pointed = replace(cell, text=cell.text.replace(",", "."))
    return pointed if pointed.number else cell


class _Table:
    def __init__(self, in_history: bool) -> None:
        self._in_history = in_history
        self._header: list[str] = []
        self._title: tuple[str, ...] = ()
        self._rows_read = 0

    def take(self, row: list[Cell]) -> Iterator[Entry]:
        texts = [cell.text for cell in row]
        if not any(texts[1:]) and not (row[0].number and len(self._header) == 1):
            self._take_title(texts)
        elif self._is_header(row):
            self._take_header(texts)
        elif record := self._record(row):
            place = Place(notes=self._title, repeated=True)
            if self._in_history or are_learning_curves(self._header):
                place = replace(place, progress=(self._rows_read,))
            self._rows_read += 1
            yield from entries_of(record, place)

    def _take_title(self, texts: list[str]) -> None:
        said = read_name(texts[0])
        if len(texts) == 1 and said.metric and not said.tags and not self._header:
            self._header = texts
        elif not said.metric or not self._rows_read:
            self._title = (texts[0],) if said.splits or said.marks & {"quoted", "best"} else ()

    def _is_header(self, row: list[Cell]) -> bool:
        numbers = [cell.number for cell in row if cell.number]
        if numbers:  # as pandas titles the columns of a series, or of classes
            return not self._header and not row[0].text and all(number.whole for number in numbers)
        if any(_DIGITS_FIRST.match(cell.text) and "," in cell.text for cell in row):
            return False
        return not self._rows_read or any(_is_title(cell.text) for cell in row[1:])

    def _take_header(self, titles: list[str]) -> None:
        above = self._header
        is_second_level = not self._rows_read and len(above) == len(titles) and above != titles
        if is_second_level and any(map(_is_title, above)):
            if not any(character.isalpha() for title in titles for character in title):
                return  # a rule, or a row of signs such as %
            spanning = [next(filter(None, above[index::-1]), "") for index in range(len(above))]
            titles = [f"{upper} {lower}".strip() for upper, lower in zip(spanning, titles, strict=True)]
        self._header, self._rows_read = titles, 0

    def _record(self, row: list[Cell]) -> Record | None:
        header, first = self._header, row[0]
        by_row = not first.number and read_name(first.text).metric
        if by_row and len(row) == 2 and not (len(header) == 2 and any(map(_is_title, header))):
            return Record([(first.text, _certain(row[1]))])
        if len(row) != len(header) and not _has_remarks(row, len(header)):
            if any(map(_is_title, header)) and any(_DIGITS_FIRST.match(cell.text) for cell in row):
                raise UnreadableError
            return None
        fields = [
            (title, _certain(cell) if read_name(title).metric or (by_row and cell is not first) else cell)
            for title, cell in zip(header, row, strict=False)
        ]
        if first.text == "accuracy" and "support" in header:  # scikit-learn repeats it in every column
            return Record([(first.text, row[1])])
        if by_row and WORDS["value_fields"].isdisjoint(title.lower() for title in header):
            return Record([(first.text, Record([*fields[1:]]))])
        if by_row:
            return Record([("metric", first), *fields[1:]])
        is_row_name = not first.number and not _DIGITS_FIRST.match(first.text)
        return Record([("", first) if is_row_name else fields[0], *fields[1:]])


def _is_title(text: str) -> bool:
    said = read_name(text)
    return bool(said.metric or said.splits) or text.lower() in WORDS["value_fields"]


def _certain(cell: Cell) -> Cell:
    if _DIGITS_FIRST.match(cell.text) and not cell.number:
        raise UnreadableError
    return cell


def _has_remarks(row: list[Cell], width: int) -> bool:
    """Whether the cells past the header are empty, or `name, number` pairs after a row of decimals."""
    extra = row[width:]
    if not (width and extra):
        return False
    if not any(cell.text for cell in extra):
        return True
    paired = len(extra) % 2 == 0 and all(bool(c.number) == bool(i % 2) for i, c in enumerate(extra))
    return paired and all(cell.number and "." in cell.text for cell in row[1:width])
