"""Finished runs, made from the text of their logs."""

from datetime import UTC, datetime, timedelta

from jobs.execution.facts import Ending
from jobs.verdict.assessment import assess

START = datetime(2024, 1, 1, tzinfo=UTC)


def ending(how="exited", exit_code=0, **fields):
    return Ending(how=how, exit_code=exit_code, started=START, ended=START + timedelta(seconds=90), **fields)


def assess_log(folder, log, *targets, exit_code=0, changes=(), regex=None):
    path = folder / "run.log"
    path.write_bytes(log if isinstance(log, bytes) else log.encode())
    return assess(path, ending(exit_code=exit_code), folder, list(changes), list(targets), regex)
