"""Arguments and options that several commands share."""

from typing import Annotated

import typer

JSON_HELP = "Add --json to any command for one JSON object on stdout."

Source = Annotated[str, typer.Argument(metavar="SOURCE", help="A folder, a git URL or an archive.")]
Revision = Annotated[str | None, typer.Option("--rev", metavar="REV", help="A branch, tag or commit.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Don't stream the commands' logs.")]
Limit = Annotated[int, typer.Option(min=1, max=1_000_000, metavar="N", help="Show the newest N.")]
