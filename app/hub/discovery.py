"""Finding a palace and its hub where the core keeps them, without importing the core."""

import hashlib
import json
import os
from pathlib import Path

import httpx

from app.hub.client import Endpoint

HUB_TOKEN_VARIABLE = "MEMPALACE_MCP_HTTP_TOKEN"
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


def default_palace() -> Path:
    """The palace that the core opens when it is given none."""
    for variable in ("MEMPALACE_PALACE_PATH", "MEMPALACE_PALACE", "MEMPAL_PALACE_PATH"):
        if path := os.environ.get(variable):
            return Path(path).expanduser()
    config_dir = _config_dir()
    configured = _read_json(config_dir / "config.json").get("palace_path")
    return Path(str(configured)).expanduser() if configured else config_dir / "palace"


def holds_palace(directory: Path) -> bool:
    """Local backends leave a database there, and remote ones a marker."""
    stores = ("chroma.sqlite3", "*_exact.sqlite3", "*_backend.json")
    return any(any(directory.glob(store)) for store in stores)


def holds_other_things(directory: Path) -> bool:
    """As a palace's parent or a project does. A new palace is empty, or has only its graph."""
    names = (entry.name for entry in directory.glob("[!.]*"))
    return not holds_palace(directory) and any(
        ".sqlite3" not in name and name != "lost+found" for name in names
    )


def embeds_with_default_model() -> bool:
    configured = _read_json(_config_dir() / "config.json").get("embedding_model")
    return str(os.environ.get("MEMPALACE_EMBEDDING_MODEL") or configured or "minilm") == "minilm"


def missing_model_files(home: Path) -> list[str]:
    return [name for name in MODEL_FILES if not (home / MODEL_FOLDER / name).is_file()]


def registered_hub(palace: Path, token: str | None = None) -> Endpoint | None:
    """The hub that has registered for the palace. Hubs before 3.9 do not."""
    key = hashlib.sha256(os.path.normcase(palace.resolve()).encode()).hexdigest()[:24]
    state_dir = Path.home() / ".mempalace" / "server" / key
    match _read_json(state_dir / "serverinfo.json"):
        case {"pid": int(pid), "host": str(host), "port": int(port), **rest} if _is_alive(pid):
            host = "127.0.0.1" if host in ("0.0.0.0", "::", "[::]") else host.strip("[]")
            url = httpx.URL(scheme=rest.get("scheme") or "http", host=host, port=port)
            token_file = state_dir / "token"
            saved = token_file.read_text(encoding="utf-8").strip() if token_file.exists() else None
            return Endpoint(str(url), token or os.environ.get(HUB_TOKEN_VARIABLE) or saved)
    return None


def is_listening(endpoint: Endpoint) -> bool:
    try:
        return httpx.get(f"{endpoint.url}/healthz", timeout=2, trust_env=False).is_success
    except httpx.HTTPError:
        return False


def _config_dir() -> Path:
    if configured := os.environ.get("MEMPALACE_CONFIG_DIR", "").strip():
        return Path(configured).expanduser()
    legacy = Path.home() / ".mempalace"
    markers = ("config.json", "people_map.json", "palace/chroma.sqlite3")
    if any((legacy / marker).is_file() for marker in markers):
        return legacy
    xdg = Path(os.environ.get("XDG_CONFIG_HOME", "")).expanduser()
    return (xdg if xdg.is_absolute() else Path.home() / ".config") / "mempalace"


def _read_json(path: Path) -> dict[str, object]:
    try:
        return {**json.loads(path.read_bytes())}
    except (OSError, ValueError, TypeError):
        return {}


def _is_alive(pid: int) -> bool:
    if os.name != "posix":
        return True  # signal 0 is no mere probe on Windows
    try:
        os.kill(pid, 0)
    except OSError as error:
        return isinstance(error, PermissionError)
    return True
