"""Finds a running hub by its command line, because a MemPalace 3.6 hub leaves no other trace."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import psutil

CORE_DEFAULT_HOST = "127.0.0.1"
CORE_DEFAULT_PORT = 8765


@dataclass(frozen=True)
class HubProcess:
    pid: int
    host: str
    port: int
    palace: Path | None  # None if it was given no --palace, and so has the default one
    uses_tls: bool


def hub_processes() -> Iterator[HubProcess]:
    """The hubs on this machine. Those in other containers cannot be seen."""
    for process in psutil.process_iter():
        # A process may end while we look, or belong to a user whose details we may not read.
        with suppress(psutil.Error, ValueError):
            if hub := _as_hub(process):
                yield hub


def _as_hub(process: psutil.Process) -> HubProcess | None:
    command = process.cmdline()
    if not command or not Path(command[0]).name.lower().startswith("python"):
        return None
    words = [part for word in command for part in _without_equals_sign(word)]
    value_of = dict(pairwise(words))
    is_ours = value_of.get("-m") == "app.extension" and "--palace" in value_of
    is_the_cores = value_of.get("-m") == "mempalace.mcp_server" or any(
        Path(word).stem == "mempalace-mcp" for word in words[:3]
    )
    if not (is_ours or (is_the_cores and value_of.get("--transport") == "http")):
        return None
    palace = Path(value_of["--palace"]).expanduser() if "--palace" in value_of else None
    if palace and not palace.is_absolute():
        palace = process.cwd() / palace
    return HubProcess(
        pid=process.pid,
        host=value_of.get("--host", CORE_DEFAULT_HOST),
        port=int(value_of.get("--port", CORE_DEFAULT_PORT)),
        palace=palace,
        uses_tls="--tls-cert" in value_of,
    )


def _without_equals_sign(word: str) -> list[str]:
    return word.split("=", 1) if word.startswith("--") else [word]
