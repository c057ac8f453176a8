"""What the card that offers a report and a capsule needs."""

from django import template

from jobs.reports.report import has_report
from jobs.workflows.exporting import exportable
from jobs.workflows.repeating import likeness

register = template.Library()
register.filter(has_report)
register.filter(exportable)
register.filter(likeness)
