"""What the templates of a diagnosis need."""

import re

from django import template
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import SafeString, mark_safe

from jobs.diagnosis.facts import Candidate, Node
from jobs.diagnosis.kinds import kinds
from jobs.models import Diagnosis
from runfix_web.console.graph_layout import Drawing, lay_out
from runfix_web.console.templatetags.console import file_url

register = template.Library()


@register.filter
def cause_title(candidate: Candidate) -> str:
    return kinds()[candidate.kind].title


@register.filter
def with_code(sentence: str) -> SafeString:
    """Text in which `backticks` mark code."""
    return mark_safe(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", escape(sentence)))


@register.filter
def signed(value: float) -> str:
    return f"{value:+.2f}".replace("-", "−")


@register.simple_tag
def drawing_of(diagnosis: Diagnosis, candidate: Candidate) -> Drawing:
    return lay_out(diagnosis.graph, candidate.path)


@register.simple_tag
def log_url(diagnosis: Diagnosis, line: int) -> str:
    if diagnosis.command_id:
        return reverse("run", args=[diagnosis.run_id], query={"command": diagnosis.command_id, "line": line})
    return reverse("pasted-log", args=[diagnosis.pk], query={"line": line}, fragment=f"L{line}")


@register.simple_tag
def node_url(diagnosis: Diagnosis, node: Node) -> str:
    """Where a node's evidence is."""
    snapshot_id = diagnosis.run.snapshot_id or 0
    if node.log_line and (node.kind == "exception" or not node.at):
        return log_url(diagnosis, node.log_line)
    if node.at:
        return file_url("source", snapshot_id, node.at.path) + (f"#L{node.at.line}" if node.at.line else "")
    if node.kind in ("project", "git_revision"):
        return reverse("source", args=[snapshot_id])
    return f"#machine-{diagnosis.pk}"
