"""The core's HTTP server, and every private name of it that the extension uses."""

import os
import socketserver
import sqlite3
import sys
from collections.abc import Callable
from contextlib import nullcontext
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from app.contract.tools import Fault
from app.extension.faults import Failure
from app.extension.writes import Writes

T = TypeVar("T")
Message = dict[str, Any]
Dispatch = Callable[[Any], Any]  # a JSON-RPC request in, its reply out

ACCEPT_QUEUE = 128
_WRITING = ("write", "maintenance")  # as the core classifies its tools
# What each part of the extension needs. A core that lacks one loses that part only.
NEEDS = {
    "tools": ("_serve_http", "_HTTP_REQUEST_LOCK", "handle_request", "TOOLS"),
    "drawers": ("_config", "_get_collection", "_is_chroma_backend"),
    "search": ("_vector_disabled", "mempalace.embedding:get_embedding_function"),
    "facts": ("_call_kg", "mempalace.knowledge_graph:KnowledgeGraph._conn"),
    "tunnels": ("tool_list_tunnels",),
    "integrity": ("_mcp_sqlite_integrity_refusal",),
}


def missing_name(names: tuple[str, ...]) -> str | None:
    """A name with no module is one of the core's server."""
    for name in names:
        try:
            resolve_name(name if ":" in name else f"mempalace.mcp_server:{name}")
        except (ImportError, AttributeError):
            return name
    return None


class CoreServer:
    """Starts the core, and is the rest of the extension's only way to its storage and locks."""

    def __init__(self, palace: Path, host: str, port: int) -> None:
        self.palace = palace
        self.writes = Writes()
        # Older cores read their arguments on import. Without --palace, every version would use
        # the knowledge graph in the home directory.
        options = ["--host", host, "--port", str(port), "--palace", str(palace)]
        sys.argv = ["mempalace-mcp", "--transport", "http", *options]
        os.environ["MEMPALACE_PALACE_PATH"] = str(palace)
        os.environ["MEMPALACE_MCP_IDLE_HOURS"] = "0"
        # The embedder's runtime reports to Microsoft unless this is set before it loads.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        self._server: Any = import_module("mempalace.mcp_server")
        self._request_lock: Any = getattr(self._server, "_HTTP_REQUEST_LOCK", None)
        self._handle_request: Any = getattr(self._server, "handle_request", None)
        self._checks_integrity = missing_name(NEEDS["integrity"]) is None

    def run(self) -> None:
        """Takes the writer lock, registers the hub and serves, all as the core does it."""
        self._server.main()

    def extend(self, prepare: Callable[[], Callable[[Any, Dispatch], Any]]) -> None:
        """`prepare` runs once the core holds the writer lock, and before it opens its port. What it
        returns then gets each request, before any lock is taken, with the way to pass it on."""
        serve_http = self._server._serve_http

        def extended(host: str, port: int) -> None:
            self._intercept(prepare())
            # The default of 5 resets connections in a burst. This only lets more of them wait.
            socketserver.TCPServer.request_queue_size = ACCEPT_QUEUE
            serve_http(host, port)

        self._server._serve_http = extended

    @property
    def uses_chroma(self) -> bool:
        return bool(self._server._is_chroma_backend())

    @property
    def collection_name(self) -> str:
        return str(self._server._config.collection_name)

    def with_collection(self, read: Callable[[Any], T]) -> T:
        """Runs `read` on the drawers' collection, as a read tool would. So it waits for a mine."""
        with self._reading():
            collection = self._server._get_collection()
            if collection is None:
                raise Failure(Fault.NO_PALACE)
            return read(collection)

    def stored_vectors(self, row_ids: list[str]) -> dict[str, NDArray[np.float32]]:
        """Reads from Chroma directly. The core's wrapper turns each vector into a Python list,
        which takes longer than the read itself."""

        def read(collection: Any) -> Any:
            if self._server._vector_disabled:  # loading damaged vectors could crash the hub
                raise Failure(Fault.DAMAGED_PALACE)
            return collection._collection.get(ids=row_ids, include=["embeddings"])

        found = self.with_collection(read)
        return dict(zip(found["ids"], np.asarray(found["embeddings"], np.float32), strict=True))

    def with_graph(self, read: Callable[[sqlite3.Connection], T]) -> T:
        """The graph has a lock of its own, which a mine does not hold."""

        def locked(graph: Any) -> T:
            with graph._lock:
                return read(graph._conn())

        try:
            result: T = self._server._call_kg(locked)
        except sqlite3.DatabaseError as error:
            raise Failure.of_sqlite(error, damaged=Fault.DAMAGED_GRAPH) from error
        return result

    def tunnels(self) -> Any:
        """The core replaces its file of tunnels in one step, so reading it needs no lock."""
        return self._server.tool_list_tunnels()

    def failed_its_integrity_check(self) -> bool:
        return self._checks_integrity and bool(self._server._mcp_sqlite_integrity_refusal(0, ""))

    def search_once(self) -> None:
        """Makes the core open what its search needs, before callers race to do that."""
        params = {"name": "mempalace_search", "arguments": {"query": "warm up"}}
        with self._reading():
            self._handle_request({"id": 0, "method": "tools/call", "params": params})

    def _reading(self) -> Any:
        # Cores that lack this tool reopen their storage for a read, which fails any other read.
        shares = "mempalace_get_drawers" in self._server.TOOLS
        return self._request_lock.read_lock() if shares else self._request_lock

    def _intercept(self, answer: Callable[[Any, Dispatch], Any]) -> None:
        server = self._server
        classify_tool = import_module("mempalace.service").classify_tool
        edit = server.TOOLS["mempalace_update_drawer"]
        edit["handler"] = self.writes.noting_edits(edit["handler"])

        def pass_on(request: Any) -> Any:
            match request:
                case {"params": {"name": str(tool)}} if classify_tool(tool) in _WRITING:
                    with self.writes.running():
                        return dispatch(request)
                case {"method": "initialize" | "ping" | "tools/list"}:  # these touch no storage
                    return self._handle_request(request)
            return dispatch(request)

        def under_the_one_lock(request: Any) -> Any:
            with self._request_lock:
                return self._handle_request(request)

        if hasattr(server, "_http_dispatch"):
            dispatch = server._http_dispatch
            server._http_dispatch = lambda request: answer(request, pass_on)
        else:
            # 3.6 takes its lock before it looks at a request. We take it for the core instead.
            dispatch = under_the_one_lock
            server.handle_request = lambda request: answer(request, pass_on)
            server._HTTP_REQUEST_LOCK = nullcontext()
