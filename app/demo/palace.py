"""Builds the demo palace with the core's own commands, as a user and their agents would."""

import json
import os
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path
from typing import Any

from app.hub.supervisor import without_gateway_settings
from app.models.errors import SetupError

HERE = Path(__file__).parent


def private_environment(home: Path) -> dict[str, str]:
    """One in which the core can see nothing of the user's own palace or config."""
    inherited = without_gateway_settings(os.environ).items()
    kept = {name: value for name, value in inherited if not name.startswith(("MEMPAL", "XDG_"))}
    return kept | {"HOME": str(home), "USERPROFILE": str(home), "ORT_DISABLE_TELEMETRY": "1"}


def build_palace(home: Path) -> Path:
    palace, finished = home / "palace", home / "palace.finished"
    if finished.exists() and palace.exists():
        return palace
    print("Building the demo palace, once.", file=sys.stderr)
    shutil.rmtree(palace, ignore_errors=True)  # left by an interrupted run
    project = shutil.copytree(HERE / "project", home / "billing", dirs_exist_ok=True)
    mine = ["mine", str(project), "--mode", "projects", "--agent", "claude@laptop"]
    _run_core(home, ["mempalace", "--palace", str(palace), *mine])

    memories = tomllib.loads((HERE / "memories.toml").read_text(encoding="utf-8"))
    calls = [_tool_call(tool, arguments) for tool in memories for arguments in memories[tool]]
    replies = _run_core(home, ["mempalace.mcp_server", "--palace", str(palace)], "\n".join(calls))
    if replies.count(r"\"success\": true") != len(calls):
        raise SetupError(f"MemPalace did not store all of the demo's memories:\n{replies[-2000:]}")
    finished.touch()
    return palace


def _tool_call(tool: str, arguments: dict[str, Any]) -> str:
    params = {"name": f"mempalace_{tool}", "arguments": arguments}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def _run_core(home: Path, module_and_arguments: list[str], requests: str = "") -> str:
    done = subprocess.run(
        [sys.executable, "-P", "-m", *module_and_arguments],
        input=requests,
        env=private_environment(home),
        cwd=home,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise SetupError(f"MemPalace could not build the demo palace:\n{done.stderr[-2000:]}")
    return done.stdout
