"""JSON, JSON lines and YAML, with the line of every value."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import yaml

from jobs.verdict.files.facts import Entry, UnreadableError
from jobs.verdict.files.records import Cell, Node, Place, Record, entries_of_each, names_history
from projects.text import read_text

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[^\s,:\[\]{}"]+')
_CONTENT = re.compile(r"\S")
# Objects become tuples of pairs and numbers stay text, so that each key and value has its token, in order.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_float=str, parse_int=str, parse_constant=str)


def read_json(path: Path) -> Iterator[Entry]:
    return _entries(_json_documents(read_text(path)), path)


def read_yaml(path: Path) -> Iterator[Entry]:
    try:
        documents = yaml.compose_all(read_text(path), yaml.SafeLoader)
        yield from _entries((_from_yaml(document, set()) for document in documents), path)
    except yaml.YAMLError as error:
        raise UnreadableError from error


def _entries(documents: Iterator[Node], path: Path) -> Iterator[Entry]:
    first = list(islice(documents, 2))
    place = Place(in_history=names_history(path.stem))
    return entries_of_each(chain(first, documents), replace(place, repeated=len(first) > 1))


def _json_documents(text: str) -> Iterator[Node]:
    lines, end = _token_lines(text), 0
    while start := _CONTENT.search(text, end):
        value, end = _DECODER.raw_decode(text, start.start())
        yield _from_json(value, lines)


def _token_lines(text: str) -> Iterator[int]:
    line, counted = 1, 0
    for token in _TOKEN.finditer(text):
        line += text.count("\n", counted, token.start())
        counted = token.start()
        yield line


def _from_json(value: object, lines: Iterator[int]) -> Node:
    if isinstance(value, list):
        return [_from_json(item, lines) for item in value]
    if not isinstance(value, tuple):
        # Serialisers write NaN as null, and a last value of NaN must not give way to the one before it.
        return Cell("nan" if value is None else str(value), next(lines, 0))
    fields = []
    for key, item in value:
        next(lines, 0)
        fields.append((key, _from_json(item, lines)))
    return Record(fields)


def _from_yaml(node: yaml.Node, seen: set[int]) -> Node:
    if isinstance(node, yaml.ScalarNode):
        return Cell(re.sub(r"^\.(?=nan$|inf$)", "", node.value), node.start_mark.line + 1)
    if id(node) in seen:  # an alias, which could repeat without end
        return []
    seen.add(id(node))
    if node.tag.startswith("tag:yaml.org,2002:python/"):
        return []
    if isinstance(node, yaml.SequenceNode):
        return [_from_yaml(item, seen) for item in node.value]
    named = [(key.value, item) for key, item in node.value if isinstance(key, yaml.ScalarNode)]
    return Record([(key, _from_yaml(item, seen)) for key, item in named])
