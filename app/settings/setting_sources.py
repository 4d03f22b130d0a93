"""Where settings come from: the environment, `.env`, and the files that hold secrets."""

import re
from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from pydantic_settings import BaseSettings, DotEnvSettingsSource, EnvSettingsSource

from app.models.errors import SetupError
from app.settings.env_file import ineffective_lines

PREFIX = "GATEWAY_"
ENV_FILE = Path(".env")
ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Windows editors put first
PRIVATE_WINGS = "GATEWAY_PRIVATE_WINGS"
# These are in the order in which they are checked. Each must differ from those before it.
SECRETS = ("token", "previous_token", "metrics_token", "hub_token", "device_token_secret")
MAKE_ONE = "Make one with `mempalace-gateway token new`"


def variable_of(field: str) -> str:
    return PREFIX + field.upper()


def read_sources(settings: type[BaseSettings]) -> tuple[list[EnvSettingsSource], list[str]]:
    """Returns the environment and `.env`, in that order, and the mistakes in `.env`."""
    try:
        # A link to a file that is gone must be reported, not taken for "no .env".
        is_there = ENV_FILE.is_file() or (ENV_FILE.is_symlink() and not ENV_FILE.exists())
        text = ENV_FILE.read_text(encoding=ENCODING) if is_there else ""
        sources = [EnvSettingsSource(settings), DotEnvSettingsSource(settings)]
    except OSError as error:
        raise SetupError(f".env cannot be read: {error.strerror}.") from None
    except UnicodeError:
        raise SetupError(".env cannot be read. Save it as UTF-8 text.") from None
    return sources, list(ineffective_lines(text, PREFIX, PRIVATE_WINGS))


def without_blanks(variables: Mapping[str, str | None]) -> dict[str, str]:
    """A blank value means "not set", because that is how Compose passes an unset variable."""
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}


def misspelled(variables: Mapping[str, str], known: Collection[str]) -> Iterator[str]:
    for name in map(str.upper, variables):
        if name not in known and (meant := _meant_setting(name, known)):
            yield f"{name} is not a setting. Did you mean {meant}?"


def _meant_setting(name: str, known: Collection[str]) -> str | None:
    """Finds near misses only, because CGI and Kubernetes set GATEWAY_ variables of their own."""
    if name.startswith(PREFIX):
        endings = [setting.removeprefix(PREFIX) for setting in known]
        if close := get_close_matches(name.removeprefix(PREFIX), endings, n=1, cutoff=0.75):
            return PREFIX + close[0]
    # A mistake in this name would serve private wings to everyone, so the net is wider for it.
    letters = re.sub(r"[^A-Z]", "", name)
    if (
        re.fullmatch(r"GATEWAY_(PRIVATE|(\w+_)?WINGS?(_\w+)?)", name)
        or "PRIVATEWING" in letters
        or get_close_matches(letters, ["GATEWAYPRIVATEWINGS"], cutoff=0.9)
    ):
        return PRIVATE_WINGS
    return None


def read_secret_files(variables: dict[str, str]) -> Iterator[str]:
    """Sets each secret whose _FILE variable is set, and yields the mistakes. pydantic-settings
    can only read a directory of files that are named after the settings."""
    for name in SECRETS:
        setting = variable_of(name)
        if not (path := variables.get(f"{setting}_FILE".lower())):
            continue
        if setting.lower() in variables:
            yield f"{setting}_FILE and {setting} are both set. Keep one."
            continue
        try:
            secret = Path(path).expanduser().read_text(encoding=ENCODING).strip()
        except OSError as error:
            yield f"{setting}_FILE cannot be read: {error.strerror}."
        except UnicodeError:
            yield f"{setting}_FILE cannot be read. Save it as UTF-8 text."
        else:
            if secret:
                variables[setting.lower()] = secret
            elif name == "token":
                yield f"{setting}_FILE names an empty file. {MAKE_ONE}."
