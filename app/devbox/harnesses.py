"""Each harness's MCP entry, in its own dialect. The token is only ever named, never included."""

import json
import os
from enum import StrEnum
from pathlib import Path
from typing import Any

from app.devbox.caller import Caller
from app.models.errors import SetupError

Entry = dict[str, Any]


class Harness(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    OPENCODE = "opencode"
    PI = "pi"


SECTIONS = {
    Harness.CLAUDE: "mcpServers",
    Harness.CODEX: "mcp_servers",
    Harness.OPENCODE: "mcp",
    Harness.PI: "mcpServers",
}
PASTE_INTO = {
    Harness.CLAUDE: ".mcp.json in the project",
    Harness.CODEX: "~/.codex/config.toml",
    Harness.OPENCODE: "~/.config/opencode/opencode.json, or let --write do it",
    Harness.PI: "~/.pi/agent/mcp.json, or let --write do it",
}


def entry_for(harness: Harness, caller: Caller) -> Entry:
    url, variable = f"{caller.url}/mcp", caller.token_variable
    names = {"X-Device": caller.device, "X-Agent": caller.agent or harness.value}
    reference = f"{{env:{variable}}}" if harness is Harness.OPENCODE else f"${{{variable}}}"
    headers = {"Authorization": f"Bearer {reference}", **names}
    match harness:
        case Harness.CLAUDE:
            return {"type": "http", "url": url, "headers": headers}
        case Harness.CODEX:
            return {"url": url, "bearer_token_env_var": variable, "http_headers": names}
        case Harness.OPENCODE:
            return {"type": "remote", "url": url, "oauth": False, "headers": headers}
        case Harness.PI:
            return {"url": url, "exposure": "direct", "headers": headers}


def snippet(harness: Harness, name: str, entry: Entry) -> str:
    if harness is Harness.CODEX:
        lines = (f"{key} = {_toml(value)}" for key, value in entry.items())
        return "\n".join([f"[{SECTIONS[harness]}.{name}]", *lines])
    return json.dumps({SECTIONS[harness]: {name: entry}}, indent=2)


def config_files(harness: Harness) -> list[Path]:
    """The user-level files that the harness reads. The last is the one to create."""
    if harness is Harness.PI:
        folder = os.environ.get("PI_CODING_AGENT_DIR") or "~/.pi/agent"
        return [Path(folder).expanduser() / "mcp.json"]
    if harness is not Harness.OPENCODE:
        raise SetupError(
            f"--write is for opencode and pi. Paste the entry into {PASTE_INTO[harness]}."
        )
    if chosen := os.environ.get("OPENCODE_CONFIG"):
        return [Path(chosen).expanduser()]
    home = Path(os.environ.get("XDG_CONFIG_HOME") or "~/.config").expanduser() / "opencode"
    return [home / "opencode.jsonc", home / "config.json", home / "opencode.json"]


def _toml(value: str | dict[str, str]) -> str:
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)  # JSON's strings are TOML's too
    return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
