"""Notices what no task announces: a command that ended, a worker that died, an approval that ran out."""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from jobs.engine import hosts, permissions
from jobs.engine.driver import advance, release
from jobs.engine.supervised import running_command
from jobs.engine.waking import lock, wake
from jobs.execution import commands
from jobs.models import Run
from projects import process

MOST_LOST_WORKERS = 3
_LOST_TASK = timedelta(seconds=15)


def sweep() -> None:
    """The server calls this several times a second."""
    permissions.expire_overdue()
    for run in Run.objects.filter(state__in=Run.ACTIVE).defer("request_json", "plan_json", "verdict_json"):
        _look_after(run)


def follow(run_id: int) -> Iterator[Run]:
    """Yield the run until it waits or ends. With no server on this machine, the caller does the work."""
    while True:
        if not hosts.served():
            _look_after(Run.objects.get(pk=run_id))
            advance(run_id)
        run = Run.objects.get(pk=run_id)
        yield run
        if not run.active:
            return
        time.sleep(0.05)


def _look_after(run: Run) -> None:
    if run.state == Run.State.RUNNING:
        command = running_command(run)
        if command is None or commands.poll(command.folder):
            wake(run.pk)
    elif run.state == Run.State.WORKING and not process.is_alive(run.worker):
        _recover(run.pk, run.worker)
    elif run.state == Run.State.QUEUED and timezone.now() - run.changed_at > _LOST_TASK:
        wake(run.pk)


@transaction.atomic
def _recover(run_id: int, worker: str) -> None:
    run = lock(run_id)
    if (run.state, run.worker) != (Run.State.WORKING, worker):
        return
    if run.lost_workers + 1 >= MOST_LOST_WORKERS:
        sentence = (
            f"{MOST_LOST_WORKERS} workers in a row died on this run, perhaps for lack of memory. "
            "Check the machine, then run it again."
        )
        release(run, Run.State.FAILED, "workers_lost", sentence)
    else:
        run.change(state=Run.State.QUEUED, worker="", lost_workers=run.lost_workers + 1)
        wake(run_id)
