from collections.abc import Sequence

from rich.console import Group, RenderableType

from runfix_web.cli.output import plain
from runfix_web.cli.views.parts import Result, blocks, facts, mark, moment, table


def entries_view(entries: Sequence[Result]) -> RenderableType:
    rows = [
        (each["sequence"], moment(each["at"]), each["actor"], each["action"], each["summary"])
        for each in entries
    ]
    return table(["Entry", "When", "Who", "Action", "What"], rows, "No entry matches.")


def verification_view(verification: Result) -> RenderableType:
    answers = [verification[question] for question in ("chain", "checkpoint", "files")]
    told = {answer["sentence"] for answer in answers}
    others = [plain(each["message"]) for each in verification["problems"] if each["message"] not in told]
    caveat = "Some code ran with no sandbox, so it could have reached the database and the signing key."
    return blocks(
        Group(*(mark(answer["ok"], answer["sentence"]) for answer in answers)),
        facts({"Also": others, "Note": [plain(caveat)] if verification["unsandboxed"] else []}),
    )
