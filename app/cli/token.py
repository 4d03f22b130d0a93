"""`token new`, `token device` and `token revoke`.

Each imports what it needs only when it runs, so that `ask` starts quickly.
"""

import re
import sys
from typing import Annotated

import typer

from app.cli.primary import load_settings
from app.contract.wings import parse_wing_list
from app.models.errors import SetupError
from app.models.provenance import NAME_RULE, is_provenance_name, is_unexpanded_variable

_FILE_SETTING = "GATEWAY_REVOCATION_FILE"
# An OAuth subject is a device too, and may hold more than a device's name may. In the file, a word
# that begins with # would start a comment.
_DEVICE = re.compile(r"(?=.*\w)(?!.*(^| )[#$])[ -~]+")

commands = typer.Typer(help="Make or revoke a token.", no_args_is_help=True)


@commands.command()
def new() -> None:
    """Print a fresh shared token."""
    from app.web.tokens import new_shared_token

    print(new_shared_token())


@commands.command()
def device(
    name: Annotated[str, typer.Argument(help="The device.")],
    agent: Annotated[str, typer.Option(help="The agent on it.")],
    days: Annotated[int, typer.Option(min=1, max=3650, help="Days until it expires.")] = 90,
    wing: Annotated[
        list[str] | None, typer.Option(help="Read only this wing. May be repeated, or end in *.")
    ] = None,
) -> None:
    """Print a token that proves a device and an agent, and say which wings it opens."""
    from app.doctor.wings import wings_opened
    from app.web.tokens import new_device_token

    if not (is_provenance_name(name) and is_provenance_name(agent)):
        raise SetupError(f"The device and the agent must each be {NAME_RULE}")
    if any(map(is_unexpanded_variable, wing or ())):
        raise SetupError("--wing holds a variable that was not expanded. Name the wings.")
    try:
        wings = parse_wing_list(",".join(wing)) if wing else None
    except ValueError as error:
        raise SetupError(f"--wing {error}.") from None
    settings = load_settings()
    secret = settings.secrets().get("device_token_secret")
    if secret is None:
        raise SetupError(
            "Device tokens are off. Set GATEWAY_DEVICE_TOKEN_SECRET, here and for the gateway, to "
            "a value from `mempalace-gateway token new`."
        )
    token, token_id = new_device_token(secret, name.strip(), agent.strip(), days, wings)
    print(token, flush=True)
    print(f"To revoke it: mempalace-gateway token revoke {token_id}", file=sys.stderr)
    if settings.revocation_file is None:
        print(f"That needs {_FILE_SETTING}, here and for the gateway.", file=sys.stderr)
    print(wings_opened(settings, wings), file=sys.stderr)


@commands.command()
def revoke(
    token_id: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="One token's id, as in the log.", show_default=False),
    ] = None,
    device: Annotated[
        str | None, typer.Option(help="End every token that this device has been given so far.")
    ] = None,
) -> None:
    """Revoke a token or a device at once, on every gateway that reads GATEWAY_REVOCATION_FILE."""
    from app.settings import read_setting, values
    from app.web import revocations

    if (token_id is None) == (device is None):
        raise SetupError("Give either a token's id, or --device NAME.")
    token_id, device = (token_id or "").strip().lower(), device and device.strip()
    if device is None and not revocations.is_token_id(token_id):
        raise SetupError("A token's id is 16 hex digits. To revoke a device, use --device NAME.")
    if device is not None and not _DEVICE.fullmatch(device):
        raise SetupError("--device must be a device's name or an OAuth subject, as in the log.")
    if not (path := read_setting(_FILE_SETTING).get(_FILE_SETTING)):
        raise SetupError(
            "Revoked nothing: GATEWAY_REVOCATION_FILE is not set. Set it here to the file that the "
            "gateway reads. If the gateway has none yet, set it there too, and restart it once."
        )
    file = values.file_path(path)
    try:
        if device:
            revocations.revoke_device(file, device)
        else:
            revocations.revoke_token(file, token_id)
    except revocations.UnreadableRevocations as error:
        raise SetupError(f"Revoked nothing. {error}") from None
    except OSError as error:
        raise SetupError(f"Revoked nothing: cannot write {file} ({error.strerror}).") from None
    revoked = f"every token issued to {device} so far" if device else f"the token {token_id}"
    print(f"Revoked {revoked}, in {file}.")
    print("If the device also had the shared token or the hub's, replace those.", file=sys.stderr)
