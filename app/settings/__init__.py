"""Settings, from the environment or `.env`. Every mistake is reported in one go."""

import re
import socket
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Literal, Self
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
from pydantic_settings import BaseSettings, EnvSettingsSource, SettingsConfigDict

from app.models.addresses import Host, Origin
from app.models.errors import SetupError
from app.models.provenance import MAX_NAME_CHARS
from app.rules.access import WingList
from app.settings import setting_values
from app.settings.setting_sources import (
    ENCODING,
    ENV_FILE,
    MAKE_ONE,
    PREFIX,
    SECRETS,
    misspelled,
    read_secret_files,
    read_sources,
    variable_of,
    without_blanks,
)
from app.web.revocations import is_token_id

MIN_SECRET_CHARS = 32
LOCAL_HOSTS = setting_values.hosts("localhost,127.0.0.1,[::1]")
OAUTH_FIELDS = ("oauth_issuer", "oauth_audience", "oauth_subjects")
# A command needs these fields to find the hub and ask it.
HUB_FIELDS = ("palace", "hub_url", "hub_token", "hub_version", "timezone", "query_timeout_s")

HideOrShow = Annotated[Literal["hide", "show"], BeforeValidator(str.lower)]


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

    token: SecretStr | None = None  # None only where `load` was asked for other fields
    previous_token: SecretStr | None = None
    metrics_token: SecretStr | None = None
    hub_token: SecretStr | None = None
    device_token_secret: SecretStr | None = None
    revoked_tokens: Annotated[list[str], PlainValidator(setting_values.items)] = []
    revocation_file: Annotated[Path, PlainValidator(setting_values.file_path)] | None = None
    oauth_issuer: Annotated[str, AfterValidator(setting_values.oauth_url)] | None = None
    oauth_audience: Annotated[tuple[str, ...], PlainValidator(setting_values.audiences)] = ()
    oauth_subjects: Annotated[tuple[str, ...], PlainValidator(setting_values.subjects)] = ()
    oauth_scopes: Annotated[tuple[str, ...], PlainValidator(setting_values.scopes)] = ("openid",)
    allowed_hosts: Annotated[tuple[Host, ...], PlainValidator(setting_values.hosts)] = LOCAL_HOSTS
    allowed_origins: Annotated[tuple[Origin, ...], PlainValidator(setting_values.origins)] = ()
    primary_name: Annotated[str, AfterValidator(setting_values.primary_name)] = Field(
        default_factory=lambda: socket.gethostname()[:MAX_NAME_CHARS]
    )
    hub_url: Annotated[str, AfterValidator(setting_values.hub_url)] | None = None
    palace: Annotated[Path, AfterValidator(Path.expanduser)] | None = None
    hub_version: str | None = None
    timezone: Annotated[ZoneInfo, PlainValidator(setting_values.zone)] | None = None
    query_timeout_s: float = Field(10, gt=0, le=600)
    root_path: Annotated[str, AfterValidator(setting_values.root_path)] = ""
    withhold_secrets: bool = True
    private_wings: Annotated[WingList, PlainValidator(setting_values.private_wings)] = ()
    unsourced_facts: HideOrShow = "hide"
    wingless_drawers: HideOrShow = "hide"
    log_refs: bool = False
    explorer: bool = True
    index_memory_mb: int = Field(2048, ge=0)

    @classmethod
    def load(cls, *only: str) -> Self:
        """Reads the environment, and then `.env` in the working directory.

        A command that serves nothing names the fields that it uses. The others are then neither
        read nor required, and keep their defaults.
        """
        return cls._from_sources(*read_sources(cls), only)

    @classmethod
    def parse(cls, variables: Mapping[str, str | None]) -> Self:
        """Reads these variables alone, so that the demo and the tests inherit nothing."""
        source = EnvSettingsSource(cls)
        source.env_vars = {name.lower(): value for name, value in variables.items()}
        return cls._from_sources([source], [])

    @classmethod
    def _from_sources(
        cls, sources: Sequence[EnvSettingsSource], mistakes: list[str], only: Collection[str] = ()
    ) -> Self:
        """Each source is prepared before they are merged, so that a blank variable does not
        override `.env`, and a secret's file in the environment does."""
        used = setting_names(only)
        for source in sources:
            variables = without_blanks(source.env_vars)
            mistakes += misspelled(variables, setting_names())
            source.env_vars = variables = {k: v for k, v in variables.items() if k.upper() in used}
            mistakes += read_secret_files(variables)
        if only:
            mistakes = [mistake for mistake in mistakes if any(name in mistake for name in used)]
        else:
            mistakes += _missing({name for source in sources for name in source.env_vars}, mistakes)
        try:
            settings = cls(_build_sources=(tuple(sources), {}))
        except ValidationError as error:
            mistakes += _explain(error)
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
                f"must differ from {variable_of(twin)}, or one could be used as the other"
            )
        return secret

    def with_palace(self, palace: Path | None) -> Self:
        """Applies the option --palace, which wins over GATEWAY_PALACE."""
        return self.model_copy(update={"palace": palace.expanduser()}) if palace else self

    def secrets(self) -> dict[str, str]:
        return {
            name: value.get_secret_value() for name in SECRETS if (value := getattr(self, name))
        }

    def warnings(self) -> list[str]:
        """Describes the mistakes that still let the shared token be served."""
        if all(is_token_id(entry.lower()) for entry in self.revoked_tokens):
            return []
        # The entry is not quoted, because it may be a token.
        return [
            "GATEWAY_REVOKED_TOKENS has an entry that is not a token's id of 16 hex digits, so "
            "device and OAuth tokens are refused. For a device: `mempalace-gateway token revoke "
            "--device NAME`."
        ]


def read_setting(*variables: str) -> dict[str, str]:
    """Returns the variables that give one setting, from the environment or else from `.env`.

    No other setting is checked, so no secret is needed and no other mistake gets in the way.
    """
    for source in read_sources(Settings)[0]:
        given = without_blanks(source.env_vars)
        if found := {name: given[name.lower()] for name in variables if name.lower() in given}:
            return found
    return {}


def setting_names(fields: Collection[str] = ()) -> list[str]:
    """Returns the variables that give these fields, or else all fields."""
    fields = fields or Settings.model_fields.keys()
    return [variable_of(name) for name in (*fields, *(f"{s}_file" for s in SECRETS if s in fields))]


def _explain(error: ValidationError) -> list[str]:
    return [
        f"{variable_of(str(mistake['loc'][0]))}: {mistake['msg'].removeprefix('Value error, ')}."
        for mistake in error.errors()
    ]


def _missing(given: Collection[str], mistakes: Collection[str]) -> list[str]:
    def is_given(field: str) -> bool:
        return variable_of(field).lower() in given

    missing = []
    if not is_given("token") and not any(m.startswith("GATEWAY_TOKEN_FILE") for m in mistakes):
        missing.append(f"GATEWAY_TOKEN is not set. {MAKE_ONE}.")
    if any(map(is_given, (*OAUTH_FIELDS, "oauth_scopes"))):
        missing += [
            f"{variable_of(field)} is not set. OAuth needs an issuer, an audience and subjects."
            for field in OAUTH_FIELDS
            if not is_given(field)
        ]
    return missing
