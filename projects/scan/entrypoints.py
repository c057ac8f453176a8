"""The files that a person would most likely start."""

import re

from projects.scan.facts import EntryPoint, SourceFile
from projects.scan.knowledge import table, words_of
from projects.scan.tree import Tree, evidence, stem_of

MAX_ENTRYPOINTS = 10
_OTHER_NAME_SCORE = 5


def find_entrypoints(
    tree: Tree, files: dict[str, SourceFile], readme: str | None, started: dict[str, int | None]
) -> list[EntryPoint]:
    """`started` holds the README's line for each script that one of its commands starts."""
    named = _named_files(tree, tree.text(readme) if readme else "") | started
    found = []
    for path in [*files, *(path for path in tree.sizes if path.endswith(".sh"))]:
        if _is_support(path):
            continue
        source = files.get(path) or SourceFile()
        signs = [
            (20, "It has a __main__ guard", path, source.main_guard),
            (15, "It reads command-line arguments", path, source.parser),
            (10, "It has distributed code", path, source.distributed),
        ]
        signs = [sign for sign in signs if sign[3]]
        if readme and path in named:
            signs.insert(0, (40, "The README names it", readme, named[path]))
        base = _name_score(path)
        if base > _OTHER_NAME_SCORE or signs or not path.endswith(".py") or len(files) == 1:
            found.append((path, [(base, "Its file name", path, None), *signs]))
    found.sort(key=lambda entry: -sum(sign[0] for sign in entry[1]))
    return [
        EntryPoint(
            path=path,
            score=sum(sign[0] for sign in signs),
            evidence=[evidence(f"{text} (+{points})", file, line) for points, text, file, line in signs],
        )
        for path, signs in found[:MAX_ENTRYPOINTS]
    ]


def _is_support(path: str) -> bool:
    in_tests = re.search(r"(^|/)(tests|docs?|\.\w+)/", path)
    return bool(in_tests) or stem_of(path) in ("setup", "__init__", "conftest", "install")


def _name_score(path: str) -> int:
    """A name that only contains a telling word, such as `train_utils`, scores less than the word."""
    scores: dict[str, int] = table("words")["entry_scores"]
    words = words_of(stem_of(path))
    best = max((scores.get(word, 0) for word in words), default=0)
    return max(best - 10 * (len(words) > 1), _OTHER_NAME_SCORE)


def _named_files(tree: Tree, readme: str) -> dict[str, int | None]:
    named: dict[str, int | None] = {}
    for number, line in enumerate(readme.split("\n"), 1):
        for word in re.findall(r"[\w./-]+", line, re.ASCII):
            word = word.rstrip(".")
            same_name = tree.by_name.get(word.rpartition("/")[2].lower(), [])
            exact = [path for path in same_name if f"/{word}".endswith(f"/{path}")]
            for path in exact[-1:] or same_name[:1]:
                named.setdefault(path, number)
    return named
