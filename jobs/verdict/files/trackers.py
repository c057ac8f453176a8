"""What TensorBoard, Weights & Biases and MLflow leave on disk."""

import os
import struct
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from jobs.verdict.files.facts import Entry, UnreadableError
from jobs.verdict.files.protobuf import Message
from jobs.verdict.files.records import Cell
from jobs.verdict.readers.mentions import Number
from projects.text import read_text

MAX_RECORD_BYTES = 2**20
"""A longer record holds an image, a graph or a table, and is passed over."""

# Field numbers, from TensorBoard's event.proto, summary.proto and tensor.proto.
_EVENT_STEP, _EVENT_SUMMARY, _SUMMARY_VALUE = 2, 5, 1
_TAG, _SIMPLE_VALUE, _TENSOR = 1, 2, 8
_DTYPE, _CONTENT, _FLOATS, _DOUBLES = 1, 4, 5, 6
_DTYPE_SIZES = {1: 4, 2: 8}
# From W&B's wandb_internal.proto.
_HISTORY, _SUMMARY, _ITEM, _HISTORY_STEP, _STEP_NUMBER = 2, 3, 1, 2, 1
_KEY, _NESTED_KEY, _NUMBER, _VALUE_JSON = 1, 2, 6, 16
# W&B frames its records as LevelDB's log does.
_BLOCK, _CHUNK_HEADER = 32_768, struct.Struct("<IHB")
_WHOLE_CHUNK, _LAST_CHUNK = 1, 4
_MOST_KEYS = 5000


def read_tensorboard(path: Path) -> Iterator[Entry]:
    for index, event in enumerate(_events(path), 1):
        for value in event.message(_EVENT_SUMMARY).messages(_SUMMARY_VALUE):
            if number := _float(value.raw(_SIMPLE_VALUE) or _scalar(value.message(_TENSOR))):
                yield Entry(value.texts(_TAG), number, index, progress=(event.integer(_EVENT_STEP),))


def _events(path: Path) -> Iterator[Message]:
    with path.open("rb") as file:
        while file.peek(1):
            size = int.from_bytes(_exactly(file, 12)[:8], "little")
            if size > MAX_RECORD_BYTES:
                file.seek(min(size, path.stat().st_size), os.SEEK_CUR)
            yield Message(b"" if size > MAX_RECORD_BYTES else _exactly(file, size))
            _exactly(file, 4)


def _scalar(tensor: Message) -> bytes:
    raw = tensor.raw(_CONTENT) or tensor.raw(_FLOATS) or tensor.raw(_DOUBLES)
    return raw if len(raw) == _DTYPE_SIZES.get(tensor.integer(_DTYPE)) else b""


def _float(raw: bytes) -> Number | None:
    if len(raw) == 4:  # single precision holds seven digits
        return Number(float(f"{struct.unpack('<f', raw)[0]:.7g}"))
    return Number(struct.unpack("<d", raw)[0]) if len(raw) == 8 else None


def read_wandb(path: Path) -> Iterator[Entry]:
    """The history, then what the program put in the summary itself."""
    logged: dict[tuple[str, ...], Entry] = {}
    summary: dict[tuple[str, ...], Entry] = {}
    for index, record in enumerate(_wandb_records(path), 1):
        history = record.message(_HISTORY)
        step = history.message(_HISTORY_STEP).integer(_STEP_NUMBER)
        for entry in _items(history, index):
            logged[entry.keys] = replace(entry, progress=(step,))
            summary.pop(entry.keys, None)
            yield logged[entry.keys]
        summary |= {entry.keys: entry for entry in _items(record.message(_SUMMARY), index)}
        if len(logged) + len(summary) > _MOST_KEYS:
            raise UnreadableError
    for keys, entry in summary.items():
        if keys not in logged:
            yield entry
        elif entry.number != logged[keys].number:  # often the best value, so it is only a rival of the last
            yield replace(entry, progress=logged[keys].progress)


def _items(record: Message, index: int) -> Iterator[Entry]:
    for item in record.messages(_ITEM):
        number = _float(item.raw(_NUMBER)) or Cell("".join(item.texts(_VALUE_JSON)), index).number
        if number:
            yield Entry(item.texts(_NESTED_KEY) or item.texts(_KEY), number, index)


def _wandb_records(path: Path) -> Iterator[Message]:
    with path.open("rb") as file:
        if not _exactly(file, 7).startswith(b":W&B"):
            raise UnreadableError
        record = b""
        while file.peek(1):
            if (left := -file.tell() % _BLOCK) and left < _CHUNK_HEADER.size:
                file.read(left)
                continue
            _, size, kind = _CHUNK_HEADER.unpack(_exactly(file, _CHUNK_HEADER.size))
            chunk = _exactly(file, size)
            record += chunk if len(record) <= MAX_RECORD_BYTES else b""
            if kind in (_WHOLE_CHUNK, _LAST_CHUNK):
                yield Message(record if len(record) <= MAX_RECORD_BYTES else b"")
                record = b""


def read_mlflow(path: Path) -> Iterator[Entry]:
    """One metric of the file store: lines of time, value and step."""
    name = path.as_posix().rpartition("/metrics/")[2]
    lines = read_text(path).splitlines()
    for line, text in enumerate(lines, 1):
        _, value, step, *_ = *text.split(), "0"
        progress = (int(step),) if len(lines) > 1 or int(step) else ()
        yield Entry((name,), Number(float(value)), line, progress=progress)


def _exactly(file: BinaryIO, size: int) -> bytes:
    raw = file.read(size)
    if len(raw) < size:
        raise UnreadableError
    return raw
