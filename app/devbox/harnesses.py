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

    @property
    def has_command_hook(self) -> bool:
        return not (self.is_opencode or self is Harness.PI)


class Dialect(NamedTuple):
    file: str  # for messages
    section: tuple[str, ...] = ("mcpServers",)
    reference: str = "${%s}"  # how the config refers to a variable of the environment
    headers: str = "headers"


DIALECTS = {
    Harness.CLAUDE: Dialect("~/.claude.json, or .mcp.json in the project"),
    Harness.CODEX: Dialect("~/.codex/config.toml", ("mcp_servers",), headers="http_headers"),
    Harness.CURSOR: Dialect("~/.cursor/mcp.json", reference="${env:%s}"),
    Harness.GEMINI: Dialect("~/.gemini/settings.json"),
    Harness.OPENCODE: Dialect("~/.config/opencode/opencode.json", ("mcp",), "{env:%s}"),
    Harness.OPENCODE2: Dialect("~/.config/opencode/opencode.json", ("mcp", "servers"), "{env:%s}"),
    Harness.PI: Dialect("~/.pi/agent/mcp.json"),
}


def agent_name(harness: Harness, caller: Caller) -> str:
    return caller.agent or (Harness.OPENCODE if harness.is_opencode else harness).value


def gateway_entry(harness: Harness, caller: Caller) -> Entry:
    headers = {
        "X-Device": caller.device,
        "X-Agent": agent_name(harness, caller),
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


def deny_rules(harness: Harness, name: str) -> list[str]:
    """Claude Code and Cursor let a denial win over any allowance, so each tool has to be named."""
    rule = "mcp__{}__{}" if harness is Harness.CLAUDE else "Mcp({}:{})"
    return [rule.format(name, tool) for tool in OTHER_TOOLS]


def steps_by_hand(harness: Harness, name: str, *, was_written: bool) -> str | None:
    """Says how to switch off the hub's reads, where that is left to the user."""
    if harness is Harness.CLAUDE and not was_written:
        advice = "To switch off the hub's reads, use --write, or put this in .claude/settings.json"
    elif harness is Harness.CURSOR:
        advice = (
            "Cursor cannot limit an entry to some tools. In the editor, switch these off among the "
            "server's tools. For its command line, put this in ~/.cursor/cli-config.json"
        )
    else:
        return None
    rules = {"permissions": {"deny": deny_rules(harness, name)}}
    return f"{advice}:\n{json.dumps(rules, indent=2)}"


def config_files(harness: Harness) -> list[Path]:
    """Lists the user-level files that the harness reads.

    A new entry goes in the first if that exists, and otherwise in the last.
    """
    match harness:
        case Harness.CLAUDE:
            return [_folder("CLAUDE_CONFIG_DIR", "~") / ".claude.json"]
        case Harness.CODEX:
            return [_folder("CODEX_HOME", "~/.codex") / "config.toml"]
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
            # OpenCode 2 ignores config.json, so we update an entry there, but never add one.
            older = [folder / "config.json"] if harness is Harness.OPENCODE else []
            return [folder / "opencode.jsonc", *older, folder / "opencode.json"]


def settings_file(harness: Harness, config: Path | None) -> Path:
    """The file for hooks and rules that goes with this config, or with the user-level one."""
    if harness is Harness.CLAUDE:
        usual = _folder("CLAUDE_CONFIG_DIR", "~/.claude")
        is_usual = config is None or config.resolve() == config_files(harness)[0].resolve()
        return (config.parent / ".claude" if config and not is_usual else usual) / "settings.json"
    config = config or config_files(harness)[0]
    return config.parent / "hooks.json" if harness in (Harness.CODEX, Harness.CURSOR) else config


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
