"""Takes the waste out of the core's search. No result changes, and no write path is touched.

Import this only after `CoreServer` exists: the server has then bound its own reference to the
thread pin, which its write tools keep using.
"""

import socketserver
from contextvars import ContextVar
from functools import cache, wraps
from typing import Any

from chromadb.utils.embedding_functions import ONNXMiniLM_L6_V2
from mempalace import mcp_server as server
from mempalace.backends import chroma

ACCEPT_QUEUE = 128

_opening_to_read: ContextVar[bool] = ContextVar("opening_to_read", default=False)
# Set only while the search tool runs, so no stored vector is ever made the short way.
_query_vectors: ContextVar[dict[str, Any] | None] = ContextVar("query_vectors", default=None)


def tune() -> None:
    _skip_the_needless_pin()
    _embed_queries_once_and_unpadded()
    # The default of 5 resets connections in a burst. This only lets more of them wait.
    socketserver.TCPServer.request_queue_size = ACCEPT_QUEUE


def _skip_the_needless_pin() -> None:
    """Each open rewrites `hnsw:num_threads`, and that write voids the core's own caches.

    Safe: the pin guards inserts. It is skipped only for an open that is read-only and creates
    nothing, on a collection whose metadata holds the pin for good.
    """
    open_collection, pin = chroma.ChromaBackend.get_collection, chroma._pin_hnsw_threads

    @wraps(open_collection)
    def noting_purpose(backend: Any, *args: Any, **kwargs: Any) -> Any:
        _, _, create, options = chroma._normalize_get_collection_args(args, dict(kwargs))
        token = _opening_to_read.set(not create and bool((options or {}).get("read_only")))
        try:
            return open_collection(backend, *args, **kwargs)
        finally:
            _opening_to_read.reset(token)

    def pin_unless_needless(collection: Any) -> None:
        if not (
            _opening_to_read.get() and (collection.metadata or {}).get("hnsw:num_threads") == 1
        ):
            pin(collection)

    chroma.ChromaBackend.get_collection = noting_purpose
    chroma._pin_hnsw_threads = pin_unless_needless


def _embed_queries_once_and_unpadded() -> None:
    """A query is padded to 256 tokens, then embedded for drawers and again for closets.

    Safe: padding is masked out of attention and pooling, so the vector is the same, and it is
    kept for one call of the search tool only.
    """
    forward = ONNXMiniLM_L6_V2._forward
    search_tool = server.TOOLS["mempalace_search"]
    search = search_tool["handler"]

    def forward_query_once(embedder: Any, documents: list[str], batch_size: int = 32) -> Any:
        vectors = _query_vectors.get()
        if vectors is None or len(documents) != 1:
            return forward(embedder, documents, batch_size)
        if documents[0] not in vectors:
            vectors[documents[0]] = forward(_Unpadded(embedder), documents, batch_size)
        return vectors[documents[0]]

    @wraps(search)
    def search_with_memo(**arguments: Any) -> Any:
        token = _query_vectors.set({})
        try:
            return search(**arguments)
        finally:
            _query_vectors.reset(token)

    ONNXMiniLM_L6_V2._forward = forward_query_once
    search_tool["handler"] = search_with_memo


class _Unpadded:
    """The embedder with a tokenizer of its own: writes on other threads use the real one."""

    def __init__(self, embedder: Any) -> None:
        self._embedder = embedder
        self.tokenizer = _without_padding(embedder.tokenizer)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._embedder, name)


@cache
def _without_padding(tokenizer: Any) -> Any:
    copy = type(tokenizer).from_str(tokenizer.to_str())
    copy.no_padding()
    return copy
