"""`token new`, `token device` and `token revoke`.

Each imports what it needs only when it runs, so that `ask` starts quickly.
"""

import re
import sys
from typing import Annotated

import typer

from app.models.errors import SetupError
from app.models.provenance import NAME_RULE, is_provenance_name, is_unexpanded_variable
from app.rules.access import parse_wing_list

_FILE_SETTING = "GATEWAY_REVOCATION_FILE"
# In the file, a word that begins with # would start a comment, and one with $ is a variable.
_FITS_IN_THE_FILE = re.compile(r"(?=.*\w)(?!.*(^| )[#$]).+")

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
    from app.doctor.wing_checks import wings_opened
    from app.settings import Settings
    from app.web.tokens import new_device_token

    if not (is_provenance_name(name) and is_provenance_name(agent)):
        raise SetupError(f"The device and the agent must each be {NAME_RULE}")
    try:
        wings = parse_wing_list(",".join(wing)) if wing else None
    except ValueError as error:
        raise SetupError(f"--wing {error}.") from None
    if any(map(is_unexpanded_variable, wings or ())):
        raise SetupError("--wing holds a variable that was not expanded. Name the wings.")
    settings = Settings.load("device_token_secret", "revocation_file")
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
    print(wings_opened(wings), file=sys.stderr)


@commands.command()
def revoke(
    token_id: Annotated[
        str | None,
        typer.Argument(metavar="ID", help="One token's id, as in the log.", show_default=False),
    ] = None,
    device: Annotated[
        list[str] | None,
        typer.Option(help="End every token that this device has been given. May be repeated."),
    ] = None,
) -> None:
    """Revoke a token or a device at once, on every gateway that reads GATEWAY_REVOCATION_FILE."""
    from app.settings import read_setting, setting_values
    from app.web import revocations
    from app.web.device_names import plain

    if (token_id is None) == (not device):
        raise SetupError("Give either a token's id, or --device NAME.")
    token_id, names = plain(token_id or ""), [_device_name(given) for given in device or ()]
    if not names and not revocations.is_token_id(token_id):
        raise SetupError("A token's id is 16 hex digits. To revoke a device, use --device NAME.")
    if not (path := read_setting(_FILE_SETTING).get(_FILE_SETTING)):
        raise SetupError(
            "Revoked nothing: GATEWAY_REVOCATION_FILE is not set. Set it here to the file that the "
            "gateway reads. If the gateway has none yet, set it there too, and restart it once."
        )
    file = setting_values.file_path(path)
    try:
        for name in names:
            revocations.revoke_device(file, name)
            print(f"Revoked every token issued to {name} so far, in {file}.", flush=True)
            print(_how_it_was_read(name), file=sys.stderr)
        if not names:
            revocations.revoke_token(file, token_id)
            print(f"Revoked the token {token_id}, in {file}.", flush=True)
    except revocations.UnreadableRevocations as error:
        raise SetupError(f"Revoked nothing. {error}") from None
    except OSError as error:
        raise SetupError(f"Revoked nothing: cannot write {file} ({error.strerror}).") from None
    print("If the device also had the shared token or the hub's, replace those.", file=sys.stderr)


def _device_name(given: str) -> str:
    """Refuses a name that no token can have, since revoking it would only seem to work."""
    from app.web.device_names import can_be_a_device
    from app.web.tokens import PREFIX, header_of

    name = given.strip()
    is_a_token = header_of(name) or re.fullmatch(rf"{PREFIX}[\w-]{{43}}", name)
    is_a_name = can_be_a_device(name) and not (is_a_token or is_unexpanded_variable(name))
    if not (is_a_name and _FITS_IN_THE_FILE.fullmatch(name)):
        raise SetupError(
            "--device must be one device's name or OAuth subject, as in the log. For several, "
            "repeat --device."
        )
    return name


def _how_it_was_read(name: str) -> str:
    from app.web.revocations import is_token_id

    if is_token_id(name.lower()):
        return "That looks like a token's id. If it is one, revoke it again without --device."
    kind = "device's name" if is_provenance_name(name) else "OAuth subject"
    return f'"{name}" was taken as one {kind}, and not as a list or a pattern. Check it in the log.'
