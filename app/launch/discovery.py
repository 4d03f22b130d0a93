"""Finding a palace and its hub where the core keeps them, without importing the core."""

import json
import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from app.hub.endpoint import Endpoint
from app.launch.hub_processes import HubProcess, hub_processes
from app.rules.places import (
    GRAPH_FILE,
    HUB_TOKEN_VARIABLE,
    holds_drawers,
    saved_hub_token,
    state_directory,
)

if TYPE_CHECKING:
    import httpx

SETTLE_TIMEOUT_S = 35  # longer than a hub of ours may take to stop
# chromadb downloads its default model unless all of these are in this folder under HOME.
MODEL_FOLDER = Path(".cache/chroma/onnx_models/all-MiniLM-L6-v2/onnx")
MODEL_FILES = (
    "config.json",
    "model.onnx",
    "special_tokens_map.json",
    "tokenizer.json",
    "tokenizer_config.json",
    "vocab.txt",
)


@dataclass(frozen=True)
class RunningHub:
    pid: int
    endpoint: Endpoint


def find_hub(palace: Path, token: str | None = None) -> RunningHub | None:
    """The hub that runs for the palace, even if it is still starting.

    From MemPalace 3.7 a hub registers its address in a file. Any other is found by its process.
    """
    token = token or os.environ.get(HUB_TOKEN_VARIABLE) or saved_hub_token(palace)
    registered = _registered_hub(palace, token)
    # After a crash the file stays, and its process id may have gone to another program.
    if registered and is_listening(registered.endpoint):
        return registered
    for hub in hub_processes():
        if _serves(hub, palace):
            scheme = "https" if hub.uses_tls else "http"
            return RunningHub(hub.pid, Endpoint(_local_url(scheme, hub.host, hub.port), token))
    return None


def find_settled_hub(palace: Path, token: str | None) -> RunningHub | None:
    """Like find_hub, but waits to see whether one that does not answer is starting or stopping."""
    give_up_at = time.monotonic() + SETTLE_TIMEOUT_S
    while (hub := find_hub(palace, token)) and time.monotonic() < give_up_at:
        if is_listening(hub.endpoint):
            break
        time.sleep(0.2)
    return hub


def default_palace(environment: Mapping[str, str] = os.environ) -> Path:
    """The palace that the core opens when it is given none."""
    for variable in ("MEMPALACE_PALACE_PATH", "MEMPALACE_PALACE", "MEMPAL_PALACE_PATH"):
        if path := environment.get(variable):
            return Path(path).expanduser()
    config_dir = _config_dir(environment)
    configured = _read_json(config_dir / "config.json").get("palace_path")
    return Path(str(configured)).expanduser() if configured else config_dir / "palace"


def holds_palace(directory: Path) -> bool:
    """A palace that has only facts so far holds just its graph."""
    return holds_drawers(directory) or (directory / GRAPH_FILE).exists()


def holds_other_things(directory: Path) -> bool:
    """Detects a directory that was named by mistake. A new palace has no files but its graph."""
    names = (entry.name for entry in directory.glob("[!.]*"))
    return not holds_drawers(directory) and any(
        ".sqlite3" not in name and name != "lost+found" for name in names
    )


def embeds_with_default_model() -> bool:
    configured = _read_json(_config_dir(os.environ) / "config.json").get("embedding_model")
    return str(os.environ.get("MEMPALACE_EMBEDDING_MODEL") or configured or "minilm") == "minilm"


def missing_model_files(home: Path) -> list[str]:
    return [name for name in MODEL_FILES if not (home / MODEL_FOLDER / name).is_file()]


def follow_hub(hub: RunningHub, palace: Path, token: str | None) -> Callable[[], Endpoint]:
    """Returns a function that finds the hub's address, which can change when the hub restarts."""

    def locate() -> Endpoint:
        nonlocal hub
        if not _is_running(hub.pid):
            hub = find_hub(palace, token) or hub
        return hub.endpoint

    return locate


def is_listening(endpoint: Endpoint) -> bool:
    import httpx

    try:
        return _http().get(f"{endpoint.url}/healthz").is_success
    except httpx.HTTPError:
        return False


@cache
def _http() -> "httpx.Client":
    """All polls share one client, because each new one loads every root certificate."""
    import httpx  # imported late, so that `hub` starts sooner when there is nothing to poll

    return httpx.Client(timeout=2, trust_env=False)


def _registered_hub(palace: Path, token: str | None) -> RunningHub | None:
    match _read_json(state_directory(palace, Path.home()) / "serverinfo.json"):
        case {"pid": int(pid), "host": str(host), "port": int(port), **rest}:
            if psutil.pid_exists(pid):
                url = _local_url(str(rest.get("scheme") or "http"), host, port)
                return RunningHub(pid, Endpoint(url, token))
    return None


def _is_running(pid: int) -> bool:
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def _serves(hub: HubProcess, palace: Path) -> bool:
    with suppress(psutil.Error, OSError):  # it has ended, or is another user's
        return palace.samefile(hub.palace or default_palace(psutil.Process(hub.pid).environ()))
    return False


def _local_url(scheme: str, host: str, port: int) -> str:
    host = "127.0.0.1" if host in ("0.0.0.0", "::", "[::]") else host.strip("[]")
    return f"{scheme}://[{host}]:{port}" if ":" in host else f"{scheme}://{host}:{port}"


def _config_dir(environment: Mapping[str, str]) -> Path:
    """~/.mempalace, unless MemPalace 3.10 or later was the first to run: that uses ~/.config."""
    if configured := environment.get("MEMPALACE_CONFIG_DIR", "").strip():
        return Path(configured).expanduser()
    home = Path(environment.get("HOME") or Path.home())
    markers = ("config.json", "people_map.json", "palace/chroma.sqlite3")
    if any((home / ".mempalace" / marker).is_file() for marker in markers):
        return home / ".mempalace"
    xdg = Path(environment.get("XDG_CONFIG_HOME", "")).expanduser()
    return (xdg if xdg.is_absolute() else home / ".config") / "mempalace"


def _read_json(path: Path) -> dict[str, object]:
    try:
        return {**json.loads(path.read_bytes())}
    except (OSError, ValueError, TypeError):
        return {}
