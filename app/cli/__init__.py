"""The `mempalace-gateway` command."""

import gc
import sys
from typing import Annotated

import typer

from app import __version__
from app.cli import ask, devbox, primary, token
from app.models.errors import SetupError
from app.render import visible

cli = typer.Typer(
    help="A read-only gateway in front of a MemPalace.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # those print local variables, tokens among them
)
cli.add_typer(primary.commands)
cli.add_typer(devbox.commands)
cli.add_typer(token.commands, name="token")
cli.add_typer(ask.commands, name="ask")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@cli.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.freeze()  # the exit would otherwise take a fifth of a short command's time
    try:
        cli()
    except SetupError as error:
        sys.exit(visible(str(error), keep="\n"))
