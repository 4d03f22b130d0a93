"""The command that runs a hub, and the checks before it. Each import here delays a hub's start."""

import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path

from app.launch.discovery import find_hub
from app.models.errors import SetupError


def require_core() -> None:
    if find_spec("mempalace") is None:
        raise SetupError(
            "MemPalace is not installed beside the gateway. If you have MemPalace, install the "
            "gateway into its environment, as the README shows. If you have none, install the "
            "gateway with its `hub` extra. Or give `serve` a running hub with GATEWAY_HUB_URL."
        )


def require_no_hub(palace: Path) -> None:
    """The core's own lock is not enough: MemPalace 3.6 takes it only at its first write."""
    if other := find_hub(palace):
        raise SetupError(
            f"This palace already has a hub: process {other.pid}, at {other.endpoint.url}. Stop "
            "it first, or keep it and run `mempalace-gateway serve`, which will use it."
        )


def hub_command(palace: Path, host: str, port: int, index_memory_mb: int) -> list[str]:
    options = ["--palace", str(palace), "--host", host, "--port", str(port)]
    options += ["--index-memory-mb", str(index_memory_mb)]
    # -P keeps Python from importing a folder named `app` in the working directory.
    return [sys.executable, "-P", "-m", "app.extension", *options]


def without_gateway_settings(environment: Mapping[str, str]) -> dict[str, str]:
    ours = ("GATEWAY_", "MEMPALACE_GATEWAY_")
    return {name: value for name, value in environment.items() if not name.upper().startswith(ours)}
