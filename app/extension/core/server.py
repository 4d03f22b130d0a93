"""The core's HTTP server, as every supported version offers it."""

import inspect
import os
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Any

Tool = Callable[..., dict[str, Any]]


class CoreServer:
    def __init__(self, palace: Path, host: str, port: int) -> None:
        self.palace = palace
        # Older cores read their arguments on import. Without --palace, every version would use
        # the knowledge graph in the home directory.
        options = ["--host", host, "--port", str(port), "--palace", str(palace)]
        sys.argv = ["mempalace-mcp", "--transport", "http", *options]
        os.environ["MEMPALACE_PALACE_PATH"] = str(palace)
        os.environ["MEMPALACE_MCP_IDLE_HOURS"] = "0"
        # The embedder's runtime reports to Microsoft unless this is set before it loads.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        self._server: Any = import_module("mempalace.mcp_server")

    def add_read_tool(self, name: str, handler: Tool) -> None:
        arguments: dict[str, Any] = {name: {} for name in inspect.signature(handler).parameters}
        self._server.TOOLS[name] = {
            "description": "For mempalace-gateway's own use; agents should use mempalace_ tools.",
            "input_schema": {"type": "object", "properties": arguments},
            "handler": handler,
            "read_only": True,
        }
        # A tool that is not listed here takes the exclusive lock.
        service: Any = import_module("mempalace.service")
        service.READ_TOOLS |= {name}

    def collection(self) -> Any:
        """The drawers, through the public backend API. Raises if there are none yet."""
        get_collection = import_module("mempalace.palace").get_collection
        can_say_so = "read_only" in inspect.signature(get_collection).parameters
        return get_collection(
            str(self.palace), create=False, **({"read_only": True} if can_say_so else {})
        )

    def run(self) -> None:
        """Takes the writer lock, registers the hub and serves, all as the core does it."""
        self._server.main()
