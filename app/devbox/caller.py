"""Where the gateway is and who is asking, from a devbox's environment."""

import os
import re
import socket
from dataclasses import dataclass
from typing import Self

import httpx

from app.models.addresses import base_url
from app.models.errors import SetupError
from app.models.provenance import MAX_NAME_CHARS, NAME_RULE, is_provenance_name

# Taken as pairs, so that the token for one server is never sent to the other.
PREFIXES = ("MEMPALACE_GATEWAY", "MEMPALACE_REMOTE")


@dataclass(frozen=True)
class Caller:
    url: str
    token_variable: str
    device: str
    agent: str | None

    @classmethod
    def from_environment(
        cls, url: str | None = None, device: str | None = None, agent: str | None = None
    ) -> Self:
        """Arguments win over the environment."""
        deciding = "TOKEN" if url else "URL"
        prefix = next((p for p in PREFIXES if _variable(f"{p}_{deciding}")), PREFIXES[0])
        caller = cls(
            url=_checked_url(
                url or _variable(f"{prefix}_URL"), "--url" if url else f"{prefix}_URL"
            ),
            token_variable=f"{prefix}_TOKEN",
            device=device or _variable("MEMPALACE_DEVICE") or _host_name(),
            agent=agent or _variable("MEMPALACE_AGENT") or None,
        )
        for variable, name in (("DEVICE", caller.device), ("AGENT", caller.agent)):
            if name is not None and not is_provenance_name(name):
                raise SetupError(
                    f"MEMPALACE_{variable} or --{variable.lower()} must be {NAME_RULE}"
                )
        return caller

    def headers(self) -> dict[str, str]:
        token = _variable(self.token_variable)
        if not re.fullmatch(r"[!-~]+", token):
            raise SetupError(f"Set {self.token_variable} to the gateway's token.")
        headers = {"Authorization": f"Bearer {token}", "X-Device": self.device.strip()}
        return headers | ({"X-Agent": self.agent.strip()} if self.agent else {})


def _variable(name: str) -> str:
    # `docker run --env-file` keeps the quotes around a value, and a Windows line ending.
    return os.environ.get(name, "").strip().strip("\"'")


def _checked_url(url: str, source: str) -> str:
    try:
        parsed = httpx.URL(base_url(url))
        if parsed.scheme in ("http", "https") and parsed.host and not parsed.userinfo:
            return base_url(url)
    except httpx.InvalidURL:
        pass
    raise SetupError(
        f"Set {source} to the gateway's address, with its scheme: https://memory.example.com"
    )


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9._-]", "-", socket.gethostname())[:MAX_NAME_CHARS]
