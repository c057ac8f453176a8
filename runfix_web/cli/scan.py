"""`runfix scan`."""

import typer

from runfix_web.cli.options import Revision, Source
from runfix_web.cli.output import Reply
from runfix_web.cli.session import open_session


def scan(context: typer.Context, source: Source, rev: Revision = None) -> Reply:
    """Read a repository: its commands, entry points, data and needs. Nothing in it is run."""
    actor = open_session()
    from jobs.operations import projects
    from runfix_web.cli.attending import attend
    from runfix_web.cli.replies import outcome

    return outcome(attend(actor, projects.scan(actor, source, rev), context.obj))
