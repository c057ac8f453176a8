from rich.console import RenderableType
from rich.text import Text

from jobs.diagnosis.validation.facts import LABELS
from runfix_web.cli.output import plain
from runfix_web.cli.views.approvals import card_view
from runfix_web.cli.views.parts import Result, blocks, copyable, mark, sourced, table


def validation_view(run: Result) -> RenderableType:
    rows = [(level["level"], _status(level["status"]), _story(level)) for level in run["levels"]]
    return blocks(
        plain(f"Run {run['run']} · {run['project']['name']}", "bold"),
        table(["Level", "Result", ""], rows, ""),
        plain(run["activity"] or ""),
        card_view(run["approval"]) if run["approval"] else None,
        copyable({"Next": run["next"]}),
    )


def _status(status: str) -> Text:
    label = LABELS[status]
    return plain(f"○ {label}", "dim") if status == "not_run" else mark(status == "passed", label)


def _story(level: Result) -> Text:
    evidence = [sourced(f"· {each['text']}", each["at"]) for each in level["evidence"]]
    return Text("\n").join([plain(level["title"], "bold"), plain(level["detail"]), *evidence])
