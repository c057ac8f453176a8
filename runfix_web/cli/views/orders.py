import shlex

from rich.console import Group, RenderableType

from runfix_web.cli.output import plain
from runfix_web.cli.views.approvals import card_view
from runfix_web.cli.views.parts import Result, blocks, copyable

_MARKS = {"passed": ("✓", "green"), "failed": ("✗", "bold red"), "not_reached": ("○", "dim")}


def order_view(result: Result) -> RenderableType:
    gates = [_gate(gate) for gate in result.get("gates", [])]
    return blocks(
        Group(*gates) if gates else None,
        plain(result["activity"] or "", "bold"),
        Group(*(plain(f"  {path}", "cyan") for path in result["files"])) if result["files"] else None,
        card_view(result["approval"]) if result["approval"] else None,
        copyable({"Undo": _undo(result), "Next": result["next"]}),
    )


def _gate(gate: Result) -> RenderableType:
    sign, style = _MARKS[gate["status"]]
    return plain(f"  {sign} {gate['number']} {gate['title']}", style)


def _undo(result: Result) -> str | None:
    if result["status"] != "applied":
        return None
    folder = shlex.quote(result["project"]["location"])
    return f"runfix patch-recover {folder} --rollback {result['transaction']} --allow-write"
