"""The one table of file readers. The first whose pattern fits a path takes the file."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jobs.verdict.files.documents import read_json, read_yaml
from jobs.verdict.files.facts import Entry
from jobs.verdict.files.meaning import readings_of
from jobs.verdict.files.tables import read_table
from jobs.verdict.files.texts import read_text_file
from jobs.verdict.files.trackers import read_mlflow, read_tensorboard, read_wandb
from jobs.verdict.readings import Reading
from projects.scan.vocabulary import Vocabulary

MB = 2**20

FileReader = Callable[[Path, Vocabulary], Iterator[Reading]]


@dataclass(frozen=True)
class Format:
    pattern: str
    read: FileReader
    most_bytes: int = 8 * MB
    tracker: bool = False
    """A library named the file, so only its folder says anything."""


def _structured(read: Callable[[Path], Iterator[Entry]]) -> FileReader:
    return lambda path, vocabulary: readings_of(read(path), vocabulary)


FORMATS = (
    Format(r"\.tfevents\.[^/]*$", _structured(read_tensorboard), 256 * MB, tracker=True),
    Format(r"\.wandb$", _structured(read_wandb), 256 * MB, tracker=True),
    Format(r"(?:^|/)[0-9a-f]{32}/metrics/", _structured(read_mlflow), tracker=True),
    Format(r"\.(?:json|jsonl|ndjson)$", _structured(read_json)),
    Format(r"\.ya?ml$", _structured(read_yaml), 1 * MB),
    Format(r"\.(?:csv|tsv)$", _structured(read_table)),
    Format(r"\.(?:txt|log|out|md|results?)$|(?:^|/)(?:log|results?|scores?|metrics)$", read_text_file),
)


def format_of(path: str) -> Format | None:
    return next((each for each in FORMATS if re.search(each.pattern, path, re.IGNORECASE)), None)
