"""The one table of readers. The first that knows a line's form takes it."""

from jobs.verdict.readers.coco import read_coco
from jobs.verdict.readers.mentions import Reader
from jobs.verdict.readers.prose import ProseReader
from jobs.verdict.readers.records import RecordReader
from jobs.verdict.readers.tables import TableReader
from projects.scan.vocabulary import Vocabulary


def line_readers(vocabulary: Vocabulary) -> list[Reader]:
    """Fresh readers for one text, since some remember a header or an open record."""
    return [read_coco, RecordReader(), TableReader(vocabulary), ProseReader(vocabulary)]
