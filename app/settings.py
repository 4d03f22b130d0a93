"""Settings, from the environment or `.env`. Every mistake is reported in one go."""

import re
import socket
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    SecretStr,
    ValidationError,
    ValidationInfo,
    field_validator,
)
from pydantic_settings import (
    BaseSettings,
    DotEnvSettingsSource,
    EnvSettingsSource,
    SettingsConfigDict,
)

from app.contract.wings import WingList, parse_wing_list
from app.env_file import ineffective_lines
from app.models.addresses import Host, Origin, base_url
from app.models.errors import SetupError, quote
from app.models.provenance import MAX_NAME_CHARS, NAME_RULE, is_provenance_name

PREFIX = "GATEWAY_"
ENV_FILE = Path(".env")
ENCODING = "utf-8-sig"  # UTF-8, with or without the mark that Windows editors put first
PRIVATE_WINGS = "GATEWAY_PRIVATE_WINGS"
MIN_SECRET_CHARS = 32
# In the order in which they are checked: each must differ from those before it.
SECRETS = ("token", "previous_token", "metrics_token", "hub_token", "device_token_secret")
LOCAL_HOSTS = "localhost,127.0.0.1,[::1]"
MAKE_ONE = "Make one with `mempalace-gateway token new`"


def _items(text: str) -> list[str]:
    return [item for part in text.split(",") if (item := part.strip().strip("\"'"))]


def _hosts(text: str) -> tuple[Host, ...]:
    hosts, mistakes = [], []
    for item in _items(text):
        try:
            hosts.append(Host.parse(item.encode("idna").decode()))
        except ValueError:
            if "://" in item:
                name = item.partition("://")[2].partition("/")[0]
                mistakes.append(f"{quote(item)} is a URL: write only its host, {quote(name)}")
            elif "*" in item:
                mistakes.append(f"{quote(item)} is a wildcard: list each name")
            else:
                mistakes.append(f"{quote(item)} is not a host, like memory.example.com or [::1]")
    if mistakes or not hosts:
        raise ValueError("; ".join(mistakes) or "names no host")
    return tuple(hosts)


def _origins(text: str) -> tuple[Origin, ...]:
    origins, mistakes = [], []
    for item in _items(text):
        try:
            origins.append(Origin.parse(item.removesuffix("/")))
        except ValueError:
            mistakes.append(f"{quote(item)} is not an origin, like https://app.example.com:8443")
    if mistakes:
        raise ValueError("; ".join(mistakes))
    return tuple(origins)


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        raise ValueError(f"{quote(name)} is not a zone name, like Europe/Oslo or UTC") from None


def _hub_url(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("must be a URL, like http://127.0.0.1:8765")
    return base_url(url)


def _root_path(path: str) -> str:
    if not re.fullmatch(r"[A-Za-z0-9._~/-]*", path):
        raise ValueError("must be a path, like /memory")
    return "".join(f"/{segment}" for segment in path.split("/") if segment)


def _primary_name(name: str) -> str:
    if not is_provenance_name(name):
        raise ValueError(f"must be {NAME_RULE}")
    return name


def _private_wings(text: str) -> WingList:
    """A list in another notation would be read as odd names, and would hide nothing."""
    if mark := re.search(r"[][{};=\n\u2018\u201c\u201d\u3001\uff0c]|(?:^|\s)#|\"\s+\"|'\s+'", text):
        raise ValueError(f"has {quote(mark[0])}. Write only names and commas, as in home,work-*")
    return parse_wing_list(text)


class Settings(BaseSettings):
    """Each field is set by the variable of its name, in capitals after GATEWAY_."""

    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_file=ENV_FILE,
        env_file_encoding=ENCODING,
        enable_decoding=False,  # lists are comma-separated, not JSON
        extra="ignore",  # .env may hold other programs' variables too
        validate_default=False,
    )

    token: SecretStr
    previous_token: SecretStr | None = None
    metrics_token: SecretStr | None = None
    hub_token: SecretStr | None = None
    device_token_secret: SecretStr | None = None
    revoked_tokens: Annotated[list[str], PlainValidator(_items)] = []
    allowed_hosts: Annotated[tuple[Host, ...], PlainValidator(_hosts)] = _hosts(LOCAL_HOSTS)
    allowed_origins: Annotated[tuple[Origin, ...], PlainValidator(_origins)] = ()
    primary_name: Annotated[str, AfterValidator(_primary_name)] = Field(
        default_factory=lambda: socket.gethostname()[:MAX_NAME_CHARS]
    )
    hub_url: Annotated[str, AfterValidator(_hub_url)] | None = None
    palace: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    hub_version: str | None = None
    timezone: Annotated[ZoneInfo, PlainValidator(_zone)] | None = None
    query_timeout_s: float = Field(10, gt=0, le=600)
    root_path: Annotated[str, AfterValidator(_root_path)] = ""
    withhold_secrets: bool = True
    private_wings: Annotated[WingList, PlainValidator(_private_wings)] = ()
    unsourced_facts: Annotated[Literal["hide", "show"], BeforeValidator(str.lower)] = "hide"
    log_refs: bool = False
    explorer: bool = True
    index_memory_mb: int = Field(2048, ge=0)

    @classmethod
    def load(cls) -> Self:
        """From the environment, and what it leaves unset from `.env` in the working directory."""
        try:
            # A link to a file that is gone must be reported, not taken for "no .env".
            is_there = ENV_FILE.is_file() or (ENV_FILE.is_symlink() and not ENV_FILE.exists())
            text = ENV_FILE.read_text(encoding=ENCODING) if is_there else ""
            sources = [EnvSettingsSource(cls), DotEnvSettingsSource(cls)]
        except OSError as error:
            raise SetupError(f".env cannot be read: {error.strerror}.") from None
        except UnicodeError:
            raise SetupError(".env cannot be read. Save it as UTF-8 text.") from None
        return cls._from_sources(sources, list(ineffective_lines(text, PREFIX, PRIVATE_WINGS)))

    @classmethod
    def parse(cls, variables: Mapping[str, str | None]) -> Self:
        """From these variables alone, so that the demo and the tests inherit nothing."""
        source = EnvSettingsSource(cls)
        source.env_vars = {name.lower(): value for name, value in variables.items()}
        return cls._from_sources([source], [])

    @classmethod
    def _from_sources(cls, sources: Sequence[EnvSettingsSource], mistakes: list[str]) -> Self:
        """Each source is prepared before they are merged, so that a blank variable does not
        override `.env`, and a secret's file in the environment does."""
        for source in sources:
            source.env_vars = variables = _without_blanks(source.env_vars)
            mistakes += _misspelled(variables)
            mistakes += _read_secret_files(variables)
        try:
            settings = cls(_build_sources=(tuple(sources), {}))
        except ValidationError as error:
            mistakes += _explain(error, mistakes)
        if mistakes:
            raise SetupError("\n- ".join(["The settings need mending:", *mistakes]))
        return settings

    @field_validator(*SECRETS)
    @classmethod
    def _check_secret(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if secret is None:
            return None
        if not re.fullmatch(r"[!-~]+", secret.get_secret_value()):
            raise ValueError("must be one word of printable ASCII")
        if len(secret) < MIN_SECRET_CHARS and info.field_name != "hub_token":
            raise ValueError(f"must have {MIN_SECRET_CHARS} characters or more. {MAKE_ONE}")
        if twin := next((name for name in SECRETS if info.data.get(name) == secret), None):
            raise ValueError(
                f"must differ from {_variable(twin)}, or one could be used as the other"
            )
        return secret

    def secrets(self) -> dict[str, str]:
        return {
            name: value.get_secret_value() for name in SECRETS if (value := getattr(self, name))
        }


def setting_names() -> list[str]:
    return [_variable(name) for name in (*Settings.model_fields, *(f"{s}_file" for s in SECRETS))]


def _variable(name: str) -> str:
    return PREFIX + name.upper()


def _without_blanks(variables: Mapping[str, str | None]) -> dict[str, str]:
    """A blank value means "not set", because that is how Compose passes an unset variable."""
    return {name: value.strip() for name, value in variables.items() if value and value.strip()}


def _misspelled(variables: Mapping[str, str]) -> Iterator[str]:
    known = setting_names()
    for name in map(str.upper, variables):
        if name not in known and (meant := _meant_setting(name, known)):
            yield f"{name} is not a setting. Did you mean {meant}?"


def _meant_setting(name: str, known: list[str]) -> str | None:
    """Only for near misses, because CGI and Kubernetes set GATEWAY_ variables of their own."""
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


def _read_secret_files(variables: dict[str, str]) -> Iterator[str]:
    """Sets each secret whose _FILE variable is set, and yields the mistakes. pydantic-settings
    can only read a directory of files that are named after the settings."""
    for name in SECRETS:
        setting = _variable(name)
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


def _explain(error: ValidationError, earlier: list[str]) -> list[str]:
    explained = []
    for mistake in error.errors():
        setting = _variable(str(mistake["loc"][0]))
        if mistake["type"] != "missing":
            explained.append(f"{setting}: {mistake['msg'].removeprefix('Value error, ')}.")
        elif not any(line.startswith(f"{setting}_FILE") for line in earlier):
            explained.append(f"{setting} is not set. {MAKE_ONE}.")
    return explained
