"""`ask MODE`. Options are passed on under their own names, and the gateway checks them."""

import inspect
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

import typer

from app.devbox.ask import ask
from app.devbox.caller import Caller
from app.devbox.client import DEFAULT_TIMEOUT_S

commands = typer.Typer(help="Ask a gateway, from a devbox.", no_args_is_help=True)


class OnError(StrEnum):
    FAIL = "fail"
    SKIP = "skip"


Device = Annotated[str | None, typer.Option(help="Else MEMPALACE_DEVICE, or the host name.")]
Agent = Annotated[str | None, typer.Option(help="Else MEMPALACE_AGENT.")]
Wings = Annotated[list[str] | None, typer.Option(help="Only this wing. May be repeated.")]
Room = Annotated[str | None, typer.Option(help="Only this room.")]
Since = Annotated[str | None, typer.Option(help="From this date or time.")]
Before = Annotated[str | None, typer.Option(help="Up to, not including, this date or time.")]
Limit = Annotated[int | None, typer.Option(help="At most this many results.")]
Cursor = Annotated[str | None, typer.Option(help="From the page before.")]


def _send(
    mode: str,
    arguments: dict[str, Any],
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print the envelope as JSON.")] = False,
    on_error: Annotated[
        OnError, typer.Option(help="With skip, an outage prints a stub and exits 0.")
    ] = OnError.FAIL,
    timeout: Annotated[float, typer.Option(min=0.1, help="In seconds.")] = DEFAULT_TIMEOUT_S,
    device: Device = None,
    agent: Agent = None,
) -> None:
    caller = Caller.from_environment(device=device, agent=agent)
    print(ask(caller, mode, arguments | {"on_error": on_error}, as_json=as_json, timeout_s=timeout))


def _mode(declaration: Callable[..., None]) -> None:
    """Make a command of a function's name, docstring and parameters, plus `_send`'s options."""
    mode = declaration.__name__.replace("_", "-")
    own = inspect.signature(declaration).parameters
    shared = [p for p in inspect.signature(_send).parameters.values() if p.kind is p.KEYWORD_ONLY]

    def command(**given: Any) -> None:
        _send(mode, {name: given.pop(name) for name in own}, **given)

    command.__signature__ = inspect.Signature([*own.values(), *shared])  # type: ignore[attr-defined]
    command.__annotations__ = declaration.__annotations__ | _send.__annotations__
    commands.command(mode, help=declaration.__doc__)(command)


@_mode
def semantic(
    query: str,
    wing: Wings = None,
    room: Room = None,
    source_file: Annotated[str | None, typer.Option(help="Only this file.")] = None,
    since: Since = None,
    before: Before = None,
    max_distance: Annotated[float | None, typer.Option(help="Drop results further off.")] = None,
    limit: Limit = None,
) -> None:
    """Drawers by meaning."""


@_mode
def verbatim(
    query: str,
    match: Annotated[str | None, typer.Option(help="exact, or near to forgive typos.")] = None,
    wing: Wings = None,
    room: Room = None,
    since: Since = None,
    before: Before = None,
    limit: Limit = None,
    cursor: Cursor = None,
) -> None:
    """Drawers that hold a text."""


@_mode
def entity(
    entity: str,
    as_of: Annotated[str | None, typer.Option(help="Only facts valid then.")] = None,
    direction: Annotated[str | None, typer.Option(help="outgoing, incoming or both.")] = None,
    limit: Limit = None,
    cursor: Cursor = None,
) -> None:
    """Facts about an entity."""


@_mode
def temporal(
    since: Since = None,
    before: Before = None,
    kind: Annotated[str | None, typer.Option(help="facts or drawers.")] = None,
    entity: Annotated[str | None, typer.Option(help="Only facts about this.")] = None,
    wing: Wings = None,
    room: Room = None,
    limit: Limit = None,
    cursor: Cursor = None,
) -> None:
    """Facts valid, or drawers filed, in a range of time."""


@_mode
def recall(ref: list[str]) -> None:
    """Drawers by ref or id."""


@_mode
def wake_up(
    wing: Wings = None,
    max_chars: Annotated[int | None, typer.Option(help="At most this long.")] = None,
) -> None:
    """A bounded snapshot to start work with."""


@_mode
def drawers(
    wing: Wings = None,
    room: Room = None,
    since: Since = None,
    before: Before = None,
    limit: Limit = None,
    cursor: Cursor = None,
) -> None:
    """Drawers, newest first."""


@_mode
def diary(
    agent_name: str,
    wing: Wings = None,
    last_n: Annotated[int | None, typer.Option(help="This many entries.")] = None,
) -> None:
    """An agent's diary entries, newest first."""


@_mode
def wings(wing: Wings = None, cursor: Cursor = None) -> None:
    """Wings and their rooms."""


@_mode
def status() -> None:
    """Versions, health, and what each mode can do."""
