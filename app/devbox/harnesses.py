"""Each harness's MCP entry, in its own dialect. A harness is the program that runs a coding agent.

An entry names the variable that holds the token, and never holds the token itself.
"""

import json
import os
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

from app.devbox.caller import Caller
from app.devbox.hub_tools import OTHER_TOOLS, WRITE_TOOLS
from app.models.errors import SetupError

Entry = dict[str, Any]

HUB_TOKEN_VARIABLE = "MEMPALACE_HUB_TOKEN"


class Harness(StrEnum):
    CLAUDE = "claude"
    CODEX = "codex"
    CURSOR = "cursor"
    GEMINI = "gemini"
    OPENCODE = "opencode"
    OPENCODE2 = "opencode2"
    PI = "pi"

    @property
    def is_opencode(self) -> bool:
        return self in (Harness.OPENCODE, Harness.OPENCODE2)


class Dialect(NamedTuple):
    file: str  # for messages
    section: tuple[str, ...] = ("mcpServers",)
    reference: str = "${%s}"  # how the config refers to a variable of the environment


DIALECTS = {
    Harness.CLAUDE: Dialect(".mcp.json in the project"),
    Harness.CODEX: Dialect("~/.codex/config.toml", ("mcp_servers",)),
    Harness.CURSOR: Dialect("~/.cursor/mcp.json", reference="${env:%s}"),
    Harness.GEMINI: Dialect("~/.gemini/settings.json"),
    Harness.OPENCODE: Dialect("~/.config/opencode/opencode.json", ("mcp",), "{env:%s}"),
    Harness.OPENCODE2: Dialect("~/.config/opencode/opencode.json", ("mcp", "servers"), "{env:%s}"),
    Harness.PI: Dialect("~/.pi/agent/mcp.json"),
}


def gateway_entry(harness: Harness, caller: Caller) -> Entry:
    headers = {
        "X-Device": caller.device,
        "X-Agent": caller.agent or (Harness.OPENCODE if harness.is_opencode else harness).value,
        "X-View": "compact",
        **caller.wings_header(),
    }
    return _entry(harness, caller.url, caller.token_variable, headers)


def hub_entry(harness: Harness, url: str) -> Entry:
    """Returns the entry for writes, with only the write tools on if an entry can say so."""
    entry = _entry(harness, url, HUB_TOKEN_VARIABLE, {})
    match harness:
        case Harness.CODEX:
            entry["enabled_tools"] = list(WRITE_TOOLS)
        case Harness.GEMINI:
            entry["includeTools"] = list(WRITE_TOOLS)
        case Harness.PI:
            entry |= {"exposure": "hidden", "toolExposure": dict.fromkeys(WRITE_TOOLS, "direct")}
    return entry


def steps_by_hand(harness: Harness, name: str) -> str | None:
    """Says how to switch off the hub's reads, for a harness whose config cannot hold that."""
    if harness is Harness.CLAUDE:
        rule = "mcp__{}__{}"
        advice = (
            "Claude Code cannot limit an entry to some tools. To switch off the hub's reads, put "
            "this in .claude/settings.json"
        )
    elif harness is Harness.CURSOR:
        rule = "Mcp({}:{})"
        advice = (
            "Cursor cannot limit an entry to some tools. In the editor, switch these off among the "
            "server's tools. For its command line, put this in ~/.cursor/cli-config.json"
        )
    else:
        return None
    # Both let a denial win over any allowance, so each unwanted tool has to be named.
    denied = [rule.format(name, tool) for tool in OTHER_TOOLS]
    return f"{advice}:\n{json.dumps({'permissions': {'deny': denied}}, indent=2)}"


def config_files(harness: Harness) -> list[Path]:
    """Lists the user-level files that the harness reads.

    A new entry goes in the first if that exists, and otherwise in the last.
    """
    match harness:
        case Harness.CURSOR:
            return [Path.home() / ".cursor/mcp.json"]
        case Harness.GEMINI:
            return [_folder("GEMINI_CLI_HOME", "~") / ".gemini/settings.json"]
        case Harness.PI:
            return [_folder("PI_CODING_AGENT_DIR", "~/.pi/agent") / "mcp.json"]
        case Harness.OPENCODE | Harness.OPENCODE2:
            if chosen := os.environ.get("OPENCODE_CONFIG"):
                return [Path(chosen).expanduser()]
            folder = _folder("XDG_CONFIG_HOME", "~/.config") / "opencode"
            # OpenCode 2 does not read config.json, so only an entry that is there stays there.
            older = [folder / "config.json"] if harness is Harness.OPENCODE else []
            return [folder / "opencode.jsonc", *older, folder / "opencode.json"]
    raise SetupError(
        "--write is for cursor, gemini, opencode and pi. Paste the entry into "
        f"{DIALECTS[harness].file}."
    )


def as_toml(name: str, entry: Entry) -> str:
    (section,) = DIALECTS[Harness.CODEX].section
    lines = (f"{key} = {_toml(value)}" for key, value in entry.items())
    return "\n".join([f"[{section}.{name}]", *lines])


def _entry(harness: Harness, base_url: str, variable: str, own_headers: dict[str, str]) -> Entry:
    url = f"{base_url}/mcp"
    headers = {"Authorization": f"Bearer {DIALECTS[harness].reference % variable}", **own_headers}
    match harness:
        case Harness.CLAUDE | Harness.GEMINI:
            return {"type": "http", "url": url, "headers": headers}
        case Harness.CODEX:
            entry: Entry = {"url": url, "bearer_token_env_var": variable}
            return (entry | {"http_headers": own_headers}) if own_headers else entry
        case Harness.CURSOR:
            return {"url": url, "headers": headers}
        case Harness.OPENCODE | Harness.OPENCODE2:
            return {"type": "remote", "url": url, "oauth": False, "headers": headers}
        case Harness.PI:
            return {"url": url, "exposure": "direct", "headers": headers}


def _folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()


def _toml(value: str | list[str] | dict[str, str]) -> str:
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)  # strings and lists are the same in TOML
    return "{ " + ", ".join(f"{key} = {_toml(item)}" for key, item in value.items()) + " }"
