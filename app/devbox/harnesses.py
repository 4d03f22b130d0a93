"""Each harness's MCP entry, in its own dialect. The token is only ever named, never included."""

import json
import os
from enum import StrEnum
from pathlib import Path
from typing import Any

from app.devbox.caller import Caller
from app.devbox.hub_tools import OTHER_TOOLS, TOOL_PREFIX, WRITE_TOOLS
from app.models.errors import SetupError

Entry = dict[str, Any]

HUB_TOKEN_VARIABLE = "MEMPALACE_HUB_TOKEN"
PERMISSIONS_SECTION = "permission"  # opencode's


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


def gateway_entry(harness: Harness, caller: Caller) -> Entry:
    headers = {
        "X-Device": caller.device,
        "X-Agent": caller.agent or harness.value,
        "X-View": "compact",
        **caller.wings_header(),
    }
    return _entry(harness, caller.url, caller.token_variable, headers)


def hub_entry(harness: Harness, url: str) -> Entry:
    """For writes. Claude Code and opencode choose tools elsewhere: see their rules below."""
    entry = _entry(harness, url, HUB_TOKEN_VARIABLE, {})
    if harness is Harness.CODEX:
        return entry | {"enabled_tools": list(WRITE_TOOLS)}
    if harness is Harness.PI:
        return entry | {"exposure": "hidden", "toolExposure": dict.fromkeys(WRITE_TOOLS, "direct")}
    return entry


def opencode_permissions(name: str) -> dict[str, str]:
    """opencode calls a tool `<entry>_<tool>`, and follows the last rule that matches."""
    return {f"{name}_{TOOL_PREFIX}*": "deny"} | {f"{name}_{tool}": "allow" for tool in WRITE_TOOLS}


def claude_settings(name: str) -> str:
    """Claude Code lets a denial win over any allowance, so each unwanted tool has to be named."""
    denied = [f"mcp__{name}__{tool}" for tool in OTHER_TOOLS]
    return json.dumps({"permissions": {"deny": denied}}, indent=2)


def _entry(harness: Harness, base_url: str, variable: str, own_headers: dict[str, str]) -> Entry:
    url = f"{base_url}/mcp"
    reference = f"{{env:{variable}}}" if harness is Harness.OPENCODE else f"${{{variable}}}"
    headers = {"Authorization": f"Bearer {reference}", **own_headers}
    match harness:
        case Harness.CLAUDE:
            return {"type": "http", "url": url, "headers": headers}
        case Harness.CODEX:
            entry: Entry = {"url": url, "bearer_token_env_var": variable}
            return (entry | {"http_headers": own_headers}) if own_headers else entry
        case Harness.OPENCODE:
            return {"type": "remote", "url": url, "oauth": False, "headers": headers}
        case Harness.PI:
            return {"url": url, "exposure": "direct", "headers": headers}


def snippet(harness: Harness, name: str, entry: Entry, permissions: dict[str, str]) -> str:
    if harness is Harness.CODEX:
        lines = (f"{key} = {_toml(value)}" for key, value in entry.items())
        return "\n".join([f"[{SECTIONS[harness]}.{name}]", *lines])
    config: dict[str, Any] = {SECTIONS[harness]: {name: entry}}
    if permissions:
        config[PERMISSIONS_SECTION] = permissions
    return json.dumps(config, indent=2)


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


def _toml(value: str | list[str] | dict[str, str]) -> str:
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)  # strings and lists are the same in TOML
    return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
