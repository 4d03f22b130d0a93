"""`connect` and `doctor`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from app.cli.ask_command import Agent, Device
from app.cli.primary import Palace
from app.devbox import harnesses
from app.devbox.caller import Caller, checked_url
from app.devbox.config_edits import ConfigEdits
from app.devbox.harnesses import DIALECTS, HUB_TOKEN_VARIABLE, Harness
from app.devbox.hook_entry import has_hook, merge_hook
from app.devbox.merge import Addition, merge
from app.models.errors import SetupError

commands = typer.Typer()


@commands.command()
def connect(
    harness: Harness,
    wing: Annotated[
        list[str] | None,
        typer.Option(help="Read only this wing. May be repeated. Else MEMPALACE_WINGS."),
    ] = None,
    hub_url: Annotated[
        str | None,
        typer.Option(help=f"Give the entry for writes to this hub, with {HUB_TOKEN_VARIABLE}."),
    ] = None,
    name: Annotated[
        str | None, typer.Option(help="Else mempalace-gateway, or mempalace for the hub's entry.")
    ] = None,
    write: Annotated[bool, typer.Option("--write", help="Merge it into the config file.")] = False,
    hook: Annotated[
        bool, typer.Option("--hook", help="Also start sessions with a briefing. Implies --write.")
    ] = False,
    config: Annotated[
        Path | None, typer.Option(help="With --write: this file, not the user-level one.")
    ] = None,
    device: Device = None,
    agent: Agent = None,
) -> None:
    """Print a coding agent's MCP entry for the gateway or the hub, or write it."""
    if name is None:
        name = "mempalace-gateway" if hub_url is None else "mempalace"
    if not re.fullmatch(r"[A-Za-z0-9_-]+", name):
        raise SetupError("--name may hold letters, digits, _ and -, which every harness accepts.")
    if hook and not harness.has_command_hook:
        raise SetupError(
            f"{harness} has no hook that runs a command. Use --write, and give it the output of "
            "`mempalace-gateway ask wake-up --here`, as docs/devbox.md shows."
        )
    write, caller = write or hook, None
    if config and not write:
        raise SetupError("--config names the file for --write. Add --write, or drop --config.")
    if hub_url is None:
        caller = Caller.from_environment(device=device, agent=agent, wings=wing)
        entry = harnesses.gateway_entry(harness, caller)
    elif wing or device or agent or hook:
        raise SetupError(
            "The hub ignores --wing, --device, --agent and --hook. Give them to the gateway's "
            "entry, in a run without --hub-url."
        )
    else:
        entry = harnesses.hub_entry(harness, checked_url(hub_url, "--hub-url", "hub"))
    addition = Addition(harness, name, entry, is_for_hub=hub_url is not None)
    if write:
        _write(addition, config, caller, wants_hook=hook)
    else:
        print(addition.applied_to(addition.parse("")).text.rstrip())
        print(f"Put this in {DIALECTS[harness].file}.", file=sys.stderr)
        if harness is Harness.OPENCODE:
            print("If that has mcp.servers or permissions, use opencode2.", file=sys.stderr)
    if addition.is_for_hub and (steps := harnesses.steps_by_hand(harness, name, was_written=write)):
        print(steps, file=sys.stderr)


def _write(
    addition: Addition, config: Path | None, caller: Caller | None, *, wants_hook: bool
) -> None:
    harness, name, edits = addition.harness, addition.name, ConfigEdits()
    files = [config] if config else harnesses.config_files(harness)
    settings = harnesses.settings_file(harness, config)
    outcomes = [merge(edits, files, settings, addition)]
    # A hook from an earlier run follows the entry, or it would keep a wider limit on wings.
    if caller and harness.has_command_hook and (wants_hook or has_hook(settings, name)):
        outcomes.append(merge_hook(edits, settings, harness, name, caller))
    edits.save()
    print(*outcomes, sep="\n")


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

        examine_local(palace, report)
    raise typer.Exit(1 if report.failed else 0)
