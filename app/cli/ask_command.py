"""`ask MODE`. Each command is made from its mode's declaration. The gateway checks the values."""

import inspect
import json
from collections.abc import Callable
from enum import StrEnum
from typing import Annotated, Any

import typer

from app.devbox.ask import ask, print_lines
from app.devbox.caller import Caller
from app.devbox.gateway_client import DEFAULT_TIMEOUT_S
from app.devbox.harnesses import Harness
from app.devbox.hook_output import hook_output, session_folder
from app.devbox.project_wings import project_wings
from app.models.errors import SetupError
from app.models.schemas import Schema, arguments_schema
from app.modes.all_modes import MODES
from app.modes.mode import Mode

PARTIAL_ANSWER_EXIT = 3  # a failure is 1, and a mistake in the command line is 2

_BY_NAME = inspect.Parameter.KEYWORD_ONLY

commands = typer.Typer(help="Ask a gateway, from a devbox.", no_args_is_help=True)


class OnError(StrEnum):
    FAIL = "fail"
    SKIP = "skip"


Device = Annotated[str | None, typer.Option(help="Else MEMPALACE_DEVICE, or the host name.")]
Agent = Annotated[str | None, typer.Option(help="Else MEMPALACE_AGENT.")]
JsonFile = Annotated[
    typer.FileBinaryRead, typer.Argument(help="The request as JSON. With -, standard input.")
]


def _send(
    mode: Mode,
    arguments: dict[str, Any],
    *,
    as_json: Annotated[bool, typer.Option("--json", help="Print the envelope as JSON.")] = False,
    jsonl: Annotated[
        bool, typer.Option("--jsonl", help="One result a line. A partial answer exits with 3.")
    ] = False,
    every_page: Annotated[
        bool, typer.Option("--all", help="Follow the cursors to the end. Implies --jsonl.")
    ] = False,
    on_error: Annotated[
        OnError, typer.Option(help="With skip, an outage prints a stub and exits 0.")
    ] = OnError.FAIL,
    timeout: Annotated[float, typer.Option(min=0.1, help="In seconds.")] = DEFAULT_TIMEOUT_S,
    device: Device = None,
    agent: Agent = None,
) -> None:
    caller = Caller.from_environment(device=device, agent=agent)
    if file := arguments.pop("file", None):
        arguments = _json_object(file.read()) | {k: v for k, v in arguments.items() if v}
    arguments = {name: value for name, value in arguments.items() if value is not None}
    arguments["on_error"] = on_error
    if not (jsonl or every_page):
        print(ask(caller, mode.name, arguments, as_json=as_json, timeout_s=timeout))
        return
    if as_json:
        raise SetupError("--json prints one envelope. Drop it to get one result a line.")
    if every_page and (size := mode.request.page_size) in mode.request.model_fields:
        arguments.setdefault(size, arguments_schema(mode.request)["properties"][size]["maximum"])
    if not print_lines(caller, mode.name, arguments, every_page=every_page, timeout_s=timeout):
        raise typer.Exit(PARTIAL_ANSWER_EXIT)


def _wake_up(
    mode: Mode,
    arguments: dict[str, Any],
    *,
    here: Annotated[
        bool, typer.Option("--here", help="Read the wing of the working directory's project.")
    ] = False,
    hook: Annotated[
        Harness | None,
        typer.Option(help="Answer as this harness's session-start hook, which never fails."),
    ] = None,
    **options: Any,
) -> None:
    def scoped() -> dict[str, Any]:
        own = project_wings(session_folder(hook)) if here else []
        return arguments | {"wing": [*own, *(arguments["wing"] or ())] or None}

    def briefing(max_chars: int) -> str:
        caller = Caller.from_environment(device=options["device"], agent=options["agent"])
        given = {name: value for name, value in scoped().items() if value is not None}
        request = {"view": "compact", **given, "max_chars": max_chars}
        return ask(caller, mode.name, request, as_json=False, timeout_s=options["timeout"])

    if hook is None:
        _send(mode, scoped(), **options)
    elif not hook.has_command_hook:
        raise SetupError(f"{hook} has no hook that runs a command. Drop --hook.")
    elif arguments["max_chars"] or any(options[o] for o in ("as_json", "jsonl", "every_page")):
        raise SetupError("--hook sets the size and format. Drop the options for those.")
    else:
        print(hook_output(hook, briefing))


def _json_object(content: bytes) -> dict[str, Any]:
    try:
        parsed = json.loads(content)
    except (ValueError, RecursionError) as error:
        raise SetupError(f"The file is not valid JSON: {error}.") from None
    if not isinstance(parsed, dict):
        raise SetupError('The file must hold a JSON object, such as {"drawers": [...]}.')
    return parsed


def _parameter(mode: Mode, name: str, schema: Schema) -> inspect.Parameter:
    """A required parameter becomes an argument, and any other an option."""
    described = schema["properties"][name]
    choices = "|".join(described.get("items", described).get("enum", ()))
    shown = {"help": described.get("description"), "metavar": choices or None}
    kind: Any = list[str] if name in mode.request.repeatable else str
    if described.get("type") in ("integer", "number"):
        shown["metavar"] = "NUMBER"
    if name in schema["required"]:
        return inspect.Parameter(
            name, _BY_NAME, annotation=Annotated[kind, typer.Argument(**shown)]
        )
    if name == mode.request.positional:
        taken = typer.Argument(**shown)
    elif described.get("type") == "boolean":
        kind, taken = bool, typer.Option(f"--{name}", **shown)
    else:
        taken = typer.Option(**shown)
    return inspect.Parameter(name, _BY_NAME, default=None, annotation=Annotated[kind | None, taken])


def _add_command(mode: Mode) -> None:
    """Typer reads a command's options from its signature, so this builds one for the mode."""
    schema = arguments_schema(mode.request)
    if "GET" in mode.methods:
        own = [
            _parameter(mode, name, schema) for name in schema["properties"] if name != "on_error"
        ]
    else:  # its parameters are lists of objects, which no option could spell
        file = inspect.Parameter("file", _BY_NAME, annotation=JsonFile)
        own = [file, _parameter(mode, "view", schema)]
    senders: list[Callable[..., None]] = [_wake_up, _send] if mode.name == "wake-up" else [_send]
    signatures = (inspect.signature(sender).parameters.values() for sender in senders)
    shared = [p for parameters in signatures for p in parameters if p.kind is _BY_NAME]

    def command(**given: Any) -> None:
        senders[0](mode, {parameter.name: given.pop(parameter.name) for parameter in own}, **given)

    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    commands.command(mode.name, help=f"{mode.summary}.")(command)


for _mode in MODES.values():
    _add_command(_mode)
