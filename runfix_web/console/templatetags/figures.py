"""What the templates of tables and charts need."""

from django import template

from jobs.models import Command, Run
from jobs.verdict.curves import read_curves
from jobs.verdict.facts import Assessment
from runfix_web.console.charts import Chart, charts
from runfix_web.console.figures import observed

register = template.Library()
register.filter(observed)


@register.simple_tag
def charts_of(run: Run, running: Command | None, assessment: Assessment | None) -> list[Chart]:
    targets = run.request.targets
    if running and running.kind == Command.Kind.EXPERIMENT:
        return charts(read_curves(running.log, targets), targets)
    return charts(assessment.curves, targets) if assessment else []
