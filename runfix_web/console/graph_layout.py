"""Where each node and edge of an evidence graph is drawn: in columns, from the failure to the machine."""

from dataclasses import dataclass
from itertools import pairwise

from jobs.diagnosis.facts import Edge, Graph, Node

WIDTH, HEIGHT = 164, 44
_GAP_X, _GAP_Y, _MARGIN = 68, 22, 26
_COLUMNS = (
    ("exception", "project", "git_revision"),
    ("source_file", "test_file"),
    ("module",),
    ("dependency",),
    ("installed_package", "framework", "environment"),
)
_LONGEST_LABEL = 20


@dataclass(frozen=True)
class Box:
    node: Node
    x: int
    y: int
    on_path: bool

    @property
    def label(self) -> str:
        """A path or a version keeps its end, and a name its start."""
        text = self.node.label
        if len(text) <= _LONGEST_LABEL:
            return text
        return (
            f"…{text[1 - _LONGEST_LABEL :]}"
            if "/" in text or self.node.kind == "installed_package"
            else f"{text[: _LONGEST_LABEL - 1]}…"
        )


@dataclass(frozen=True)
class Curve:
    edge: Edge
    shape: str
    label_x: int
    label_y: int
    on_path: bool


@dataclass(frozen=True)
class Drawing:
    width: int
    height: int
    boxes: list[Box]
    curves: list[Curve]
    path: list[Node]
    box_width: int = WIDTH
    box_height: int = HEIGHT


def lay_out(graph: Graph, path: list[str]) -> Drawing:
    """The path's nodes come first in their columns, so that it reads along the top."""
    columns = [column for kinds in _COLUMNS if (column := [n for n in graph.nodes if n.kind in kinds])]
    boxes = {}
    for across, column in enumerate(columns):
        marked = sorted((node for node in column if node.id in path), key=lambda node: path.index(node.id))
        rest = [node for node in column if node.id not in path]
        # The top row is the path's alone, so that it never passes behind another node.
        for down, node in enumerate([*marked, *rest], start=0 if marked else 1):
            x, y = _MARGIN + across * (WIDTH + _GAP_X), _MARGIN // 2 + down * (HEIGHT + _GAP_Y)
            boxes[node.id] = Box(node, x, y, node in marked)
    steps = {frozenset(step) for step in pairwise(path)}
    curves = [
        _curve(edge, boxes[edge.source], boxes[edge.target], frozenset((edge.source, edge.target)) in steps)
        for edge in graph.edges
    ]
    return Drawing(
        width=max((box.x for box in boxes.values()), default=0) + WIDTH + _MARGIN,
        height=max((box.y for box in boxes.values()), default=0) + HEIGHT + _MARGIN // 2,
        boxes=list(boxes.values()),
        curves=sorted(curves, key=lambda curve: curve.on_path),
        path=[boxes[key].node for key in path if key in boxes],
    )


def _curve(edge: Edge, source: Box, target: Box, on_path: bool) -> Curve:
    y1, y2 = source.y + HEIGHT // 2, target.y + HEIGHT // 2
    if source.x != target.x:
        x1, x2 = (source.x + WIDTH, target.x) if source.x < target.x else (source.x, target.x + WIDTH)
        middle = (x1 + x2) // 2
        return Curve(
            edge, f"M{x1} {y1} C{middle} {y1} {middle} {y2} {x2} {y2}", middle, (y1 + y2) // 2 - 6, on_path
        )
    if abs(y1 - y2) == HEIGHT + _GAP_Y:
        x, half = source.x + WIDTH // 4, HEIGHT // 2 if y1 < y2 else -HEIGHT // 2
        return Curve(edge, f"M{x} {y1 + half} V{y2 - half}", x + 44, (y1 + y2) // 2 + 4, on_path)
    x, bulge = source.x, source.x - _MARGIN
    return Curve(
        edge,
        f"M{x} {y1} C{bulge} {y1} {bulge} {y2} {x} {y2}",
        x + 44,
        min(y1, y2) + HEIGHT // 2 + 15,
        on_path,
    )
