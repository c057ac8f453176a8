"""The results in a README's samples of output."""

import re
from collections.abc import Iterator
from dataclasses import replace

from projects.scan.claims.cues import says
from projects.scan.claims.document import Block
from projects.scan.claims.figures import Figure, meaning
from projects.scan.claims.ownership import Identity
from projects.scan.claims.prose import prose_figures

_COMMAND = re.compile(r"\s*(\$ |(\w+=\S+ )*(python|bash|sh|pip|torchrun)[\d.]* |--|\./)")
_COCO_LINE = re.compile(r"Average \w+ +\((A[PR])\) @\[ IoU=(?:0.50:0.95|0.(\d+)) *\| area= *(\w+)[^]]*]")
_COUNTER = re.compile(r"\s*\[?\d+(/\d+)?[]\s]")
_OUTPUT_LANGUAGES = (
    "",
    "text",
    "txt",
    "plain",
    "plaintext",
    "console",
    "log",
    "output",
    "bash",
    "sh",
    "shell",
    "json",
)


def output_figures(block: Block, identity: Identity) -> Iterator[Figure]:
    """What a sample of output ends with, and what the comments beside commands promise."""
    results: list[Figure] = []
    progress: list[Figure] = []
    is_output = block.language.strip() in _OUTPUT_LANGUAGES
    for line, text in enumerate(block.text.split("\n"), block.line):
        if not is_output or _COMMAND.match(text):
            text = text.partition("#")[2]
        text = re.sub(r"['\"]|tensor\(", "", text.replace("+/-", "±").replace("+-", "±"))
        text = _COCO_LINE.sub(r"\1\2 \3", text)
        found = list(prose_figures(replace(block, text=text, line=line), identity))
        if (
            (says(text, "progress") or _COUNTER.match(text))
            and not meaning(text).marks & {"final", "summary"}
            and not text.lstrip().lower().startswith("best")
        ):
            progress = found or progress
        else:
            results += found
    kept = [figure for figure in results or progress if not figure.name.startswith("train")]
    scores = [figure for figure in kept if not figure.name.endswith("loss")]
    return iter(scores or (kept if results else []))
