"""The summary that pycocotools prints."""

import re

from jobs.verdict.readers.mentions import Mention, Number

_ROW = re.compile(
    r"\((?P<metric>A[PR])\) @\[ IoU=(?P<iou>[\d.:]+) *\| area= *(?P<area>\w+) \| maxDets= *(?P<limit>\d+) \]"
    r" = (?P<value>-?\d+\.\d+)"
)


def read_coco(line: str) -> list[Mention] | None:
    row = _ROW.search(line) if "maxDets" in line else None
    if not row:
        return None
    value = float(row["value"])
    if value < 0:  # -1 stands for "no object of this size"
        return []
    cutoff = row["iou"] if row["metric"] == "AP" else row["limit"]
    area = "" if row["area"] == "all" else f" {row['area']}"
    return [Mention(f"{row['metric']}@{cutoff}{area}", Number(value))]
