"""Whether the installed core is the one that `internals` and `tuning` were tested with."""

from importlib.metadata import version
from pkgutil import resolve_name

TESTED_CORE = "3.11.0"
# The core leaves chromadb's version open, and we read its schema and wrap its embedder.
TESTED_CHROMADB = "1.5.9"

_EMBEDDER = "chromadb.utils.embedding_functions:ONNXMiniLM_L6_V2"
PRIVATE_NAMES = (
    "mempalace.mcp_server:_HTTP_LOCK_FREE_TOOLS",
    "mempalace.mcp_server:_HTTP_REQUEST_LOCK.read_lock",
    "mempalace.mcp_server:_HTTP_REQUEST_LOCK._readers",
    "mempalace.mcp_server:_HTTP_REQUEST_LOCK._writer",
    "mempalace.mcp_server:_HTTP_REQUEST_LOCK._waiting_writers",
    "mempalace.mcp_server:_call_kg",
    "mempalace.mcp_server:_config",
    "mempalace.mcp_server:_http_dispatch",
    "mempalace.mcp_server:_is_chroma_backend",
    "mempalace.mcp_server:_serve_http",
    "mempalace.backends._inproc_sqlite:open_reader",
    "mempalace.backends.chroma:_normalize_get_collection_args",
    "mempalace.backends.chroma:_pin_hnsw_threads",
    "mempalace.backends.chroma:_sqlite_ready_metadata_segment",
    "mempalace.knowledge_graph:KnowledgeGraph._conn",
    "mempalace.knowledge_graph:KnowledgeGraph._entity_id",
    f"{_EMBEDDER}._forward",
    f"{_EMBEDDER}.tokenizer",
)


def why_untested() -> str | None:
    """None for the tested core."""
    for package, tested in (("mempalace", TESTED_CORE), ("chromadb", TESTED_CHROMADB)):
        if version(package) != tested:
            return f"{package} is {version(package)}, not {tested}"
    for name in PRIVATE_NAMES:
        try:
            resolve_name(name)
        except (ImportError, AttributeError):
            return f"{name} has moved"
    return None
