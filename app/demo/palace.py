"""Builds the demo palace with the core's own commands, as a user and their agents would."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tomllib
from datetime import datetime
from pathlib import Path
from typing import Any

from app.launch.command import without_gateway_settings
from app.models.errors import SetupError

HERE = Path(__file__).parent
CONTENT = HERE / "content"
MINER = HERE / "mine.py"
KEPT_BESIDE_THE_PALACE = ("tunnels.json", "hallways.json")


def private_environment(home: Path) -> dict[str, str]:
    """An environment in which the core can see nothing of the user's own palace or config."""
    inherited = without_gateway_settings(os.environ).items()
    kept = {name: value for name, value in inherited if not name.startswith(("MEMPAL", "XDG_"))}
    return kept | {"HOME": str(home), "USERPROFILE": str(home), "ORT_DISABLE_TELEMETRY": "1"}


def build_palace(home: Path) -> Path:
    """Keeps the palace of an earlier run, if that finished and was built from the same content."""
    palace, finished, content_hash = home / "palace", home / "palace.finished", _content_hash()
    if palace.exists() and finished.exists() and finished.read_bytes() == content_hash:
        return palace
    print("Building the demo palace, once.", file=sys.stderr)
    finished.unlink(missing_ok=True)
    shutil.rmtree(palace, ignore_errors=True)
    for name in KEPT_BESIDE_THE_PALACE:
        (home / name).unlink(missing_ok=True)
    _fill(palace, _lay_out_sources(home / "sources"))
    finished.write_bytes(content_hash)
    return palace


def _content_hash() -> bytes:
    files = [MINER, *sorted(CONTENT.rglob("*.*"))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _lay_out_sources(folder: Path) -> Path:
    """Each line of daily.txt becomes a file. The core reads a note's date from the file's name.

    The other files state their dates, except the runbook, which shows what undated text is like.
    """
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(CONTENT, folder)
    daily = folder / "journal" / "daily"
    daily.mkdir()
    for line in (CONTENT / "daily.txt").read_text(encoding="utf-8").splitlines():
        day, note = line.split(" ", 1)
        file, evening = daily / f"{day}.md", datetime.fromisoformat(f"{day}T21:00").timestamp()
        file.write_text(note, encoding="utf-8")
        os.utime(file, (evening, evening))
    return folder


def _fill(palace: Path, sources: Path) -> None:
    memories = tomllib.loads((CONTENT / "memories.toml").read_text(encoding="utf-8"))
    calls = [_tool_call(tool, arguments) for tool in memories for arguments in memories[tool]]
    replies = _run_core(palace, sources, "\n".join(calls))
    if sum(map(_succeeded, replies.splitlines())) != len(calls):
        raise SetupError(f"MemPalace did not store all of the demo's memories:\n{replies[-2000:]}")


def _succeeded(reply: str) -> bool:
    """The core reports most failures inside a result, and only some tools say `success`."""
    result = json.loads(reply).get("result")
    return result is not None and "error" not in json.loads(result["content"][0]["text"])


def _tool_call(tool: str, arguments: dict[str, Any]) -> str:
    meta = {"at": arguments.pop("at", None)}  # for mine.py, which sets the core's clock by it
    params = {"name": f"mempalace_{tool}", "arguments": arguments, "_meta": meta}
    return json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})


def _run_core(palace: Path, sources: Path, requests: str) -> str:
    done = subprocess.run(
        [sys.executable, "-P", MINER, palace, sources],
        input=requests,
        env=private_environment(palace.parent),
        cwd=palace.parent,
        capture_output=True,
        encoding="utf-8",
    )
    if done.returncode:
        raise SetupError(f"MemPalace could not build the demo palace:\n{done.stderr[-2000:]}")
    return done.stdout
