"""Windows that the code insists on, where there is no screen."""

import ast
import re
from collections.abc import Iterator

from jobs.planning.facts import Plan
from jobs.repair.rewrites.keywords import calls_of
from jobs.repair.rewrites.patching import error_of, rewritten
from jobs.repair.rewrites.source import Source
from jobs.repair.situation import Situation

_BACKEND = re.compile(r"(?i)(tk|qt\d?|gtk\d?|wx)(agg|cairo)|macosx|wx")
_TOOLKIT = re.compile(r"(?i)tkinter|\b(py)?qt\d?\b|pyside|backend|macosx|\bgtk|cvShowImage|highgui|libtk")
_WINDOW_CALLS = "imshow namedWindow moveWindow resizeWindow destroyWindow destroyAllWindows startWindowThread"
_NO_KEY = "(-1)"


def draw_without_screen(situation: Situation) -> Iterator[Plan]:
    if situation.caused_by("display_missing") or _TOOLKIT.search(error_of(situation)):
        yield from rewritten(situation, "Drew without opening windows", close_windows)


def close_windows(source: Source) -> None:
    for node in source.nodes:
        if (
            isinstance(node, ast.Constant)
            and _BACKEND.fullmatch(str(node.value))
            and _sets_backend(source, node)
        ):
            source.replace(node, re.sub(str(node.value), "Agg", source.code(node)))
    # What was to be shown is still worked out, since that may draw random numbers.
    for call in calls_of(source, [f"cv2.{name}" for name in _WINDOW_CALLS.split()]):
        source.replace(call.func, "(lambda *_, **__: None)")
    for call in calls_of(source, ["cv2.waitKey"]):
        source.replace(call, _NO_KEY)


def _sets_backend(source: Source, node: ast.Constant) -> bool:
    statement = next(each for each in source.ancestors(node) if isinstance(each, ast.stmt))
    return not hasattr(statement, "body") and bool(re.search(r"(?i)backend|\buse\(", ast.unparse(statement)))
