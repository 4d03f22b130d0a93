"""Every private name of the core that the extension reads through.

Import this only after `CoreServer` exists and `why_untested` has found nothing.
"""

import json
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, TypeVar

from mempalace import mcp_server as server
from mempalace.backends import _inproc_sqlite, chroma

T = TypeVar("T")

BUSY_TIMEOUT_S = 2


def let_tool_lock_for_itself(name: str) -> None:
    """A long scan under the request lock would hold up a writer, and every reader behind it."""
    server._HTTP_LOCK_FREE_TOOLS |= {name}


def reading() -> AbstractContextManager[Any]:
    """Keeps writers out, as for any read tool. Not re-entrant."""
    lock: AbstractContextManager[Any] = server._HTTP_REQUEST_LOCK.read_lock()
    return lock


def others_are_at_work() -> bool:
    lock = server._HTTP_REQUEST_LOCK
    return bool(lock._readers or lock._writer or lock._waiting_writers)


@contextmanager
def chroma_reader() -> Iterator[sqlite3.Connection]:
    """Holds a lock that stops searches and writes alike, so keep it short.

    Never a bare `sqlite3.connect`: closing that would drop Chroma's own file locks.
    """
    with reading(), _inproc_sqlite.open_reader(_chroma_file(), timeout=BUSY_TIMEOUT_S) as reader:
        yield reader


def chroma_drawers_segment() -> str | None:
    """None on another backend, or while Chroma's tables lag behind its write queue."""
    if not (server._is_chroma_backend() and _chroma_file().is_file()):
        return None
    with chroma_reader() as reader:
        ready = chroma._sqlite_ready_metadata_segment(reader, server._config.collection_name)
    return str(ready[1]) if ready else None


def read_graph(read: Callable[[sqlite3.Connection, Callable[[str], str]], T]) -> T:
    """Runs `read` with the graph's connection and its rule for turning a name into an id."""

    def locked(graph: Any) -> T:
        with graph._lock:
            return read(graph._conn(), graph._entity_id)

    result: T = server._call_kg(locked)
    return result


def call_core_tool(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Exactly as a client's call would run, locks and checks included."""
    params = {"name": name, "arguments": arguments}
    reply = server._http_dispatch({"id": 0, "method": "tools/call", "params": params})
    if "error" in reply:
        return {"error": str(reply["error"])}
    payload: dict[str, Any] = json.loads(reply["result"]["content"][0]["text"])
    return payload


def before_listening(prepare: Callable[[], None]) -> None:
    """Runs `prepare` once the core holds the writer lock, and before it binds its port."""
    serve_http = server._serve_http

    def prepared(host: str, port: int) -> None:
        prepare()
        serve_http(host, port)

    server._serve_http = prepared


def _chroma_file() -> Path:
    return Path(server._config.palace_path) / "chroma.sqlite3"
