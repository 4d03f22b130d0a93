"""`serve`: find or start a hub, then answer requests until told to stop."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from pathlib import Path

import structlog
import uvicorn

from app import __version__
from app.extension.memory import keep_little_spare
from app.factory import create_app
from app.hub.endpoint import Endpoint
from app.launch.discovery import default_palace, find_settled_hub, follow_hub, holds_palace
from app.launch.supervisor import supervised_hub
from app.logs import configure_logging
from app.models.errors import SetupError
from app.rules.places import path_for_core
from app.settings import Settings
from app.web.connection_limits import KEEP_ALIVE_S, Connection, reporting_to_connections

Locate = Callable[[], Endpoint]

USUAL_REPLY_BYTES = 512 * 1024  # the memory for a larger reply goes back to the system at once


def serve(settings: Settings, host: str, port: int) -> None:
    prepare(host, port)
    for warning in settings.warnings():
        structlog.get_logger().warning("settings", message=warning)
    if locate := running_hub(settings):
        run(settings, locate, host, port)
        return
    with supervised_hub(palace_to_serve(settings), os.environ, settings.index_memory_mb) as locate:
        run(settings, locate, host, port)


def prepare(host: str, port: int) -> None:
    """Sets up logging, memory and signals, and checks the port before anything slow starts."""
    configure_logging()
    keep_little_spare(USUAL_REPLY_BYTES)
    # Exit by an exception, so that the `with` block around our own hub stops it.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    require_free_port(host, port)


def require_free_port(host: str, port: int) -> None:
    """Binds without listening. An open port would tell whoever waits for it that we are ready."""
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            probe.bind((host, port))
    except OSError as error:
        raise SetupError(
            f"Cannot listen on {host} port {port}: {error.strerror}. Choose another "
            "with --host or --port."
        ) from None


def running_hub(settings: Settings) -> Locate | None:
    token = settings.secrets().get("hub_token")
    if url := settings.hub_url:
        return lambda: Endpoint(url, token)
    palace = settings.palace or default_palace()
    found = find_settled_hub(palace, token)
    return follow_hub(found, palace, token) if found else None


def palace_to_serve(settings: Settings) -> Path:
    """Returns the palace to start a hub for. It must be named, because the hub will lock it."""
    if settings.palace is None:
        raise SetupError(
            "No hub is running for the default palace. Name a palace with --palace to have a hub "
            "started for it, or set GATEWAY_HUB_URL. To try things out: `mempalace-gateway demo`."
        )
    if not holds_palace(settings.palace):
        raise SetupError(
            "There is no palace in the directory that --palace or GATEWAY_PALACE names. Give the "
            "one that holds chroma.sqlite3, or make one with `mempalace --palace DIR mine FOLDER`."
        )
    return path_for_core(settings.palace)


def run(
    settings: Settings,
    locate: Locate,
    host: str,
    port: int,
    on_ready: Callable[[], None] | None = None,
) -> None:
    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            structlog.get_logger().info("listening", host=host, port=port, version=__version__)
            if on_ready:
                on_ready()

    config = uvicorn.Config(
        reporting_to_connections(create_app(settings, locate)),
        host=host,
        port=port,
        http=Connection,
        ws="none",
        log_config=None,
        access_log=False,  # it would record every query
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_S,
        timeout_graceful_shutdown=int(settings.query_timeout_s) + 2,
    )
    gc.freeze()  # the garbage collector then skips all that we have imported, also at exit
    Server(config).run()
