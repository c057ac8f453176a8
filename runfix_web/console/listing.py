"""The queries behind lists. Each costs the same however many rows it gives."""

from django.db.models import Count, Exists, Max, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from jobs.models import Approval, Run
from projects.models import Project


def runs() -> QuerySet[Run]:
    """Newest first. Scans are shown by their project's page."""
    return Run.objects.exclude(workflow="scan").select_related("project", "requested_by").order_by("-pk")


def needing_a_person() -> QuerySet[Run]:
    """Those that wait, and those that ended on a need and that no later run of the project has replaced."""
    later = Run.objects.filter(
        project=OuterRef("project"), workflow=OuterRef("workflow"), pk__gt=OuterRef("pk")
    )
    open_ended = Q(state=Run.State.FINISHED) & ~Q(need_json="null") & ~Exists(later)
    return runs().filter(Q(state=Run.State.WAITING) | open_ended)


def projects() -> QuerySet[Project]:
    """The most lately used first."""
    return Project.objects.annotate(
        level=Subquery(runs().filter(project=OuterRef("pk")).exclude(level="").values("level")[:1]),
        last_state=Subquery(Run.objects.filter(project=OuterRef("pk")).order_by("-pk").values("state")[:1]),
        used_at=Coalesce(Max("runs__created_at"), "added_at"),
    ).order_by("-used_at", "-pk")


def approvals() -> QuerySet[Approval]:
    return Approval.objects.select_related("run__project", "run__requested_by", "decided_by").order_by("-pk")


def last_change(rows: QuerySet[Run]) -> object:
    """Moves when any of the runs does, and each minute, for the sake of "2 minutes ago"."""
    return rows.aggregate(Max("changed_at"), Count("pk")), timezone.now().minute
