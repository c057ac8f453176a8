"""`runfix web` and `runfix link`."""

import os
from pathlib import Path
from typing import Annotated

import typer
from rich.text import Text

from audit.errors import UserError
from runfix_web.cli.output import Reply, plain
from runfix_web.cli.session import open_session

State = Annotated[
    Path | None, typer.Option(metavar="DIR", help="The folder for all state, in place of RUNFIX_HOME.")
]
Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="On 127.0.0.1; 0 picks a free one.")]


def web(context: typer.Context, port: Port = 8765, state: State = None) -> None:
    """Start the console and its workers, and print a link that signs you in."""
    _open(state)
    from runfix_web.server.steward import serve

    hint = "Ctrl-C stops it. Experiments that are running go on."
    serve(port, on_ready=lambda url: context.obj.send(_invitation(url, hint)))


def link(state: State = None) -> Reply:
    """Print a fresh link that signs you in to the running console."""
    home = _open(state)
    from jobs.engine import hosts
    from runfix_web.server.address import last_url

    if not hosts.served():
        raise UserError("not_running", f"No console is running on {home}. Start one with `runfix web`.")
    return _invitation(last_url(home), "Whoever opens this link acts as you.")


def _open(state: Path | None) -> Path:
    if state:
        os.environ["RUNFIX_HOME"] = str(state)
    open_session()
    from django.conf import settings

    return Path(settings.RUNFIX_HOME)


def _invitation(url: str, hint: str) -> Reply:
    from audit.actors import first_user
    from runfix_web.console.signin import sign_in_path

    sign_in = url + sign_in_path(first_user())
    view = Text.assemble(
        ("RunFix is ready.", "bold"), " Sign in:\n\n  ", plain(sign_in, "cyan"), "\n\n", (hint, "dim")
    )
    return Reply({"url": url, "link": sign_in}, view)
