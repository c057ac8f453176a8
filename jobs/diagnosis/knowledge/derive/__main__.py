"""`python -m jobs.diagnosis.knowledge.derive [PACKAGE…]` rewrites the files in `libraries/`."""

import gc
import warnings
from pathlib import Path
from typing import Annotated

import typer

from audit.errors import UserError
from jobs.diagnosis.knowledge.api import FOLDER, libraries
from jobs.diagnosis.knowledge.derive.library import derive
from jobs.environments.indexes import read_indexes


def main(
    packages: Annotated[list[str] | None, typer.Argument(help="By default, all in libraries.toml.")] = None,
    index_url: Annotated[str, typer.Option(help="By default, the index in your pip or uv settings.")] = "",
    out: Annotated[Path, typer.Option(help="The folder to write to.")] = FOLDER,
) -> None:
    """Compare the wheels of each library's releases, and record which names came and went."""
    # Old sources are full of invalid escapes, and the collector would rescan millions of syntax nodes.
    warnings.simplefilter("ignore")
    gc.set_threshold(1_000_000)
    try:
        index = index_url or read_indexes().default
        if not index.startswith(("http://", "https://")):
            raise UserError(
                "no_index", "No HTTP index is configured for pip or uv. Give one with --index-url."
            )
        if unknown := [package for package in packages or [] if package not in libraries()]:
            raise UserError("unknown_library", f"Add {', '.join(unknown)} to libraries.toml first.")
        out.mkdir(parents=True, exist_ok=True)
        for package in packages or libraries():
            text = derive(index, package, libraries()[package])
            (out / f"{package}.toml").write_text(text, "utf-8", newline="\n")
            typer.echo(f"{package}: {len(text) // 1000} kB")
    except UserError as error:
        typer.echo(error.message, err=True)
        raise typer.Exit(1) from None


if __name__ == "__main__":
    typer.run(main)
