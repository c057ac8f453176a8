"""What a file's path says about the numbers in it."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePosixPath

from jobs.verdict.files.facts import WORDS
from jobs.verdict.position import MARKER, Position, position_in
from jobs.verdict.readings import Reading, Standing
from projects.scan.vocabulary import Name, Split, read_name, words

_CHECKPOINT = re.compile(r"\b(?:checkpoint|ckpt) (?=\d)")


@dataclass(frozen=True)
class Naming:
    path: str
    name: Name
    split: Split | None
    position: Position
    tags: tuple[str, ...]

    def applied_to(self, reading: Reading) -> Reading:
        standing = reading.standing
        if standing in (Standing.PLAIN, Standing.FINAL):
            if "best" in self.name.marks and "validation" not in self.name.splits:
                standing = Standing.BEST
            elif self.position.count is not None and standing is Standing.PLAIN:
                standing = Standing.STEP
            elif "summary" in self.name.marks and not (reading.part or self.position.part):
                standing = Standing.SUMMARY
        return replace(
            reading,
            file=self.path,
            split=reading.split or self.split,
            variants=reading.variants | (self.name.variants - {"batch", "raw", "small", "medium", "large"}),
            standing=standing,
            step=self.position.count if reading.step is None else reading.step,
            part=reading.part or self.position.part,
            topic=reading.topic + self.tags,
        )


def naming_of(path: str, tracker: bool) -> Naming | None:
    """None for a file of settings, predictions, cached or quoted values."""
    file = PurePosixPath(path.lower())
    stem = "" if tracker else file.stem
    name, folder = read_name(stem), read_name(file.parent.name)
    if (
        any(part.startswith(".") for part in file.parts)
        or not WORDS["not_result_folders"].isdisjoint(file.parent.parts)
        or not WORDS["not_results"].isdisjoint(words(stem))
        or "quoted" in name.marks | folder.marks
    ):
        return None
    split = None if name.split == "train" and "log" in words(file.name) else name.split
    # People call a trial run's folder "test" too.
    if not folder.tags and (tracker or folder.split != "test"):
        split = split or folder.split
    if "best" in folder.marks:
        name = replace(name, marks=name.marks | {"best"}, splits=name.splits + folder.splits)
    spaced = _spaced(path)
    return Naming(path, name, split, position_in(spaced), read_name(spaced).tags)


def family_of(path: str) -> str:
    """The same for files that differ only in their epoch or step."""
    return MARKER.sub(
        lambda found: "" if position_in(found[0]).count is not None else found[0], _spaced(path)
    )


def _spaced(path: str) -> str:
    return _CHECKPOINT.sub("step ", re.sub(r"[_-]", " ", path.lower()))
