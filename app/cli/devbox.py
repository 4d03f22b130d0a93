"""`connect` and `doctor`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.ask import Agent, Device
from app.cli.primary import Palace, load_settings
from app.devbox import harnesses
from app.devbox.caller import Caller
from app.devbox.merge import merge
from app.models.errors import SetupError

commands = typer.Typer()


@commands.command()
def connect(
    harness: harnesses.Harness,
    name: Annotated[str, typer.Option(help="The entry's name.")] = "mempalace-gateway",
    write: Annotated[
        bool, typer.Option("--write", help="Merge it into the config file (opencode and pi).")
    ] = False,
    config: Annotated[
        Path | None, typer.Option(help="With --write: this file, not the user-level one.")
    ] = None,
    device: Device = None,
    agent: Agent = None,
) -> None:
    """Print a coding agent's MCP entry for the gateway, or write it."""
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise SetupError("--name may hold letters, digits, _ and -, which every harness accepts.")
    if config and not write:
        raise SetupError("--config names the file for --write. Add --write, or drop --config.")
    entry = harnesses.entry_for(harness, Caller.from_environment(device=device, agent=agent))
    if write:
        usual_files = harnesses.config_files(harness)
        print(merge([config] if config else usual_files, harnesses.SECTIONS[harness], name, entry))
    else:
        print(harnesses.snippet(harness, name, entry))
        print(f"Put this in {harnesses.PASTE_INTO[harness]}.", file=sys.stderr)


@commands.command()
def doctor(
    url: Annotated[
        str | None, typer.Option(help="From a devbox: check this gateway, through its proxy.")
    ] = None,
    palace: Palace = None,
) -> None:
    """Check settings, hub and versions, and name the remedy. Changes nothing."""
    from app.doctor.report import Report

    report = Report()
    if url:
        from app.doctor.remote import examine_remote

        examine_remote(Caller.from_environment(url), report)
    else:
        from app.doctor.local import examine_local

        examine_local(lambda: load_settings(palace), report)
    raise typer.Exit(1 if report.failed else 0)
