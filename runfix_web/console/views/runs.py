from collections.abc import Sequence

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from jobs.models import Approval, Run
from jobs.operations import runs
from jobs.operations.approvals import can_ask_again
from jobs.operations.reproductions import plan_is_editable, reproduce_project, revise_plan
from jobs.planning.facts import Request
from runfix_web.console import listing
from runfix_web.console.asking import (
    Context,
    actor_of,
    errors_as_messages,
    errors_beside,
    live_page,
    page_of,
    whole_number,
)
from runfix_web.console.plan_form import PlanForm, as_console_request
from runfix_web.console.views import diagnoses

FILTERS: dict[str, tuple[str, Sequence[str]]] = {
    "": ("All", Run.State.values),
    "waiting": ("Needs you", [Run.State.WAITING]),
    "active": ("Running", Run.ACTIVE),
    "ended": ("Ended", Run.ENDED),
}


def index(request: HttpRequest) -> HttpResponse:
    show = request.GET.get("show", "")
    rows = listing.runs().filter(state__in=FILTERS.get(show, FILTERS[""])[1])
    if project_id := whole_number(request.GET.get("project")):
        rows = rows.filter(project=project_id)
    tabs = {key: label for key, (label, _) in FILTERS.items()}
    return render(request, "runs/index.html", {"page": page_of(request, rows), "tabs": tabs, "show": show})


def detail(request: HttpRequest, run_id: int) -> HttpResponse:
    """A POST carries the plan's form: it revises this run if that can still be done, or starts another."""
    run = get_object_or_404(Run.objects.select_related("project"), pk=run_id)
    if run.workflow == "scan":
        return redirect("project", run.project_id)
    if run.workflow == "diagnose":
        return diagnoses.page(request, run)
    form = PlanForm(run, request.POST) if request.method == "POST" else None
    if form and form.is_valid():
        with errors_beside(form):
            if run.ended and not plan_is_editable(run):
                return _start_from(request, run, form.revised())
            revise_plan(actor_of(request), run.pk, form.revised())
            return redirect("run", run.pk)
    stamp = run.changed_at, timezone.now().minute
    return live_page(request, "runs/detail.html", stamp, lambda: _story(run, form or PlanForm(run)))


@require_POST
def cancel(request: HttpRequest, run_id: int) -> HttpResponse:
    with errors_as_messages(request):
        runs.cancel(actor_of(request), run_id)
    return redirect("run", run_id)


@require_POST
def again(request: HttpRequest, run_id: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=run_id)
    with errors_as_messages(request):
        return _start_from(request, run, as_console_request(run.request))
    return redirect("run", run_id)


def _start_from(request: HttpRequest, run: Run, asked: Request) -> HttpResponse:
    # A folder is read again, since it may have been mended since.
    snapshot = None if run.project.kind == "folder" else run.snapshot_id
    asked = asked.model_copy(update={"snapshot": snapshot})
    return redirect("run", reproduce_project(actor_of(request), run.project_id, asked).pk)


def _story(run: Run, form: PlanForm) -> Context:
    approvals = list(run.approvals.select_related("decided_by"))
    attempt = run.judged_attempt
    return {
        "run": run,
        "snapshot": run.snapshot,
        "plan": run.plan,
        "form": form,
        "editable": plan_is_editable(run),
        "pending": [each for each in approvals if each.state == Approval.State.PENDING],
        "decided": [each for each in approvals if each.state != Approval.State.PENDING],
        "lapsed": approvals[-1] if approvals and can_ask_again(approvals[-1]) else None,
        "commands": list(run.commands.all()),
        "diagnosis": attempt.diagnosis if attempt else None,
        "attempt": attempt,
        "assessment": attempt.assessment if attempt else None,
    }
