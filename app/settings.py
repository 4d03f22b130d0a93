"""Settings, from the environment or `.env`. Every mistake is reported in one go."""

import os
import re
import socket
from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from io import StringIO
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

from dotenv import dotenv_values
from dotenv.parser import parse_stream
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
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from app.contract.wings import WingList, parse_wing_list
from app.models.addresses import Host, Origin, base_url
from app.models.errors import SetupError, quote
from app.models.provenance import MAX_NAME_CHARS, NAME_RULE, is_provenance_name

PREFIX = "GATEWAY_"
ENV_FILE = Path(".env")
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


class Settings(BaseSettings):
    model_config = SettingsConfigDict(validate_default=False)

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
    private_wings: Annotated[WingList, PlainValidator(parse_wing_list)] = ()
    unsourced_facts: Annotated[Literal["hide", "show"], BeforeValidator(str.lower)] = "hide"
    log_refs: bool = False
    explorer: bool = True
    index_memory_mb: int = Field(2048, ge=0)

    @classmethod
    def load(cls) -> Self:
        """From `.env` in the working directory, overridden by the environment."""
        try:
            text = ENV_FILE.read_text(encoding="utf-8-sig") if ENV_FILE.is_file() else ""
        except OSError as error:
            raise SetupError(f".env cannot be read: {error.strerror}.") from None
        except UnicodeError:
            raise SetupError(".env cannot be read. Save it as UTF-8 text.") from None
        return cls.parse(dotenv_values(stream=StringIO(text)), os.environ, earlier=_skipped(text))

    @classmethod
    def parse(cls, *layers: Mapping[str, str | None], earlier: Iterable[str] = ()) -> Self:
        values: dict[str, str] = {}
        mistakes = list(earlier)
        for layer in layers:
            given = _ours(layer)
            mistakes += _misspelled(given)
            mistakes += _read_secret_files(given)
            values |= {name: value for name, value in given.items() if name in cls.model_fields}
        try:
            settings = cls(**values)  # type: ignore[arg-type]
        except ValidationError as error:
            mistakes += _explain(error, mistakes)
        if mistakes:
            raise SetupError("\n- ".join(["The settings need mending:", *mistakes]))
        return settings

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        *_: Any,
        **__: Any,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        """Only what `parse` hands over, so that the demo and tests inherit nothing."""
        return (init_settings,)

    @field_validator(*SECRETS)
    @classmethod
    def _is_fit_secret(cls, secret: SecretStr | None, info: ValidationInfo) -> SecretStr | None:
        if secret is None:
            return None
        if not re.fullmatch(r"[!-~]+", secret.get_secret_value()):
            raise ValueError("must be one word of printable ASCII")
        if len(secret) < MIN_SECRET_CHARS and info.field_name != "hub_token":
            raise ValueError(f"must have {MIN_SECRET_CHARS} characters or more. {MAKE_ONE}")
        if twin := next((name for name in SECRETS if info.data.get(name) == secret), None):
            raise ValueError(f"must differ from {_variable(twin)}, or either would open both")
        return secret

    def secrets(self) -> dict[str, str]:
        return {
            name: value.get_secret_value() for name in SECRETS if (value := getattr(self, name))
        }


def setting_names() -> list[str]:
    return [_variable(name) for name in (*Settings.model_fields, *(f"{s}_file" for s in SECRETS))]


def _variable(name: str) -> str:
    return PREFIX + name.upper()


def _ours(layer: Mapping[str, str | None]) -> dict[str, str]:
    """By field name. An empty value means "not set", as Compose passes an unset variable."""
    return {
        name[len(PREFIX) :].lower(): value.strip()
        for name, value in layer.items()
        if name.upper().startswith(PREFIX) and value and value.strip()
    }


def _skipped(env_file: str) -> Iterator[str]:
    """The parser only warns of a line that it cannot read, and the default would then apply."""
    for line in parse_stream(StringIO(env_file)):
        if line.error and (name := re.search(rf"{PREFIX}\w+", line.original.string, re.IGNORECASE)):
            yield f"{name[0]} in .env must be written NAME=value, with one pair of quotes at most."


def _misspelled(given: dict[str, str]) -> Iterator[str]:
    """Only near misses: CGI and Kubernetes set GATEWAY_ variables of their own."""
    known = [name.removeprefix(PREFIX).lower() for name in setting_names()]
    for name in given:
        if name not in known and (meant := get_close_matches(name, known, n=1, cutoff=0.75)):
            yield f"{_variable(name)} is not a setting. Did you mean {_variable(meant[0])}?"


def _read_secret_files(given: dict[str, str]) -> Iterator[str]:
    for name in SECRETS:
        if path := given.get(f"{name}_file"):
            setting = f"{_variable(name)}_FILE"
            if name in given:
                yield f"{setting} and {_variable(name)} are both set. Keep one."
                continue
            try:
                secret = Path(path).expanduser().read_text(encoding="utf-8-sig").strip()
            except OSError as error:
                yield f"{setting} cannot be read: {error.strerror}."
            except UnicodeError:
                yield f"{setting} cannot be read. Save it as UTF-8 text."
            else:
                if secret:
                    given[name] = secret
                elif name == "token":
                    yield f"{setting} names an empty file. {MAKE_ONE}."


def _explain(error: ValidationError, earlier: list[str]) -> list[str]:
    explained = []
    for mistake in error.errors():
        setting = _variable(str(mistake["loc"][0]))
        if mistake["type"] != "missing":
            explained.append(f"{setting}: {mistake['msg'].removeprefix('Value error, ')}.")
        elif not any(line.startswith(f"{setting}_FILE") for line in earlier):
            explained.append(f"{setting} is not set. {MAKE_ONE}.")
    return explained
