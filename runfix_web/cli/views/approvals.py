from collections.abc import Sequence

from rich.console import Group, RenderableType
from rich.panel import Panel
from rich.text import Text

from jobs.models import Approval
from runfix_web.cli.output import plain
from runfix_web.cli.views.parts import Result, blocks, moment, table


def card_view(approval: Result) -> RenderableType:
    """Nothing on a card is cut short: it is what a person agrees to."""
    state = Approval.State(approval["state"]).label
    if approval["state"] in Approval.OPEN:
        state += f" until {moment(approval['expires_at'])}"
    return Panel(
        blocks(plain(approval["title"], "bold"), *map(_statement, approval["statements"])),
        title=plain(f"Approval {approval['id']} · run {approval['run']} · {state}"),
        title_align="left",
        border_style="yellow" if approval["state"] == Approval.State.PENDING else "dim",
        expand=False,
    )


def approvals_view(approvals: Sequence[Result], empty: str) -> RenderableType:
    rows = [
        (
            each["id"],
            each["run"],
            Approval.State(each["state"]).label,
            moment(each["requested_at"]),
            each["title"],
        )
        for each in approvals
    ]
    return table(["Approval", "Run", "State", "Asked", "For"], rows, empty)


def diff_lines(diff: str) -> list[Text]:
    return [plain(line, {"+": "green", "-": "red"}.get(line[:1], "dim")) for line in diff.splitlines()]


def _statement(statement: Result) -> Group:
    heading = f"{statement['heading']}: "
    label = plain(f"! {heading}", "bold yellow") if statement["warning"] else plain(heading, "bold")
    items = [plain(f"  {item}", "cyan") for item in statement["items"]]
    return Group(Text.assemble(label, plain(statement["text"])), *items, *diff_lines(statement["diff"] or ""))
