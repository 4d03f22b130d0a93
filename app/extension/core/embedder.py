"""Turns a query into a vector with the palace's own embedder, whichever that is."""

import copy
import logging
import threading
from collections.abc import Callable
from functools import cache
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vector = NDArray[np.float32]

MAX_WAITING = 8  # calls of an embedder that has stopped answering, each of which keeps a thread

log = logging.getLogger(__name__)


class QueryEmbedder:
    def __init__(self) -> None:
        self._embedder: Any = None
        self._loading = threading.Lock()
        self._threads = threading.Semaphore(MAX_WAITING)

    def start(self, query: str) -> Callable[[float], Vector | None]:
        """Embeds in the background. The function that this returns waits so many seconds for the
        vector. It gives None if the embedder fails or is too slow, as a remote one can be."""
        vectors: list[Vector] = []
        done = threading.Event()

        def work() -> None:
            try:
                vectors.append(_embed_query(self._load(), query))
            except Exception:
                log.exception("mempalace-gateway: the embedder failed")
            finally:
                self._threads.release()
                done.set()

        def wait(seconds: float) -> Vector | None:
            done.wait(seconds)
            return vectors[0] if vectors else None

        if self._threads.acquire(blocking=False):
            threading.Thread(target=work, daemon=True).start()
        else:
            done.set()
        return wait

    def _load(self) -> Any:
        with self._loading:
            if self._embedder is None:
                embedder = import_module("mempalace.embedding").get_embedding_function()
                default_model = import_module("chromadb.utils.embedding_functions").ONNXMiniLM_L6_V2
                if isinstance(embedder, default_model):
                    _embed_query(embedder, "load")  # downloads the model if need be
                    embedder = without_padding(embedder)
                self._embedder = embedder
            return self._embedder


@cache
def without_padding(embedder: Any) -> Any:
    """The default model pads every text to 256 tokens, which makes a query eight times as slow and
    gives the same vector. Writes keep the original: this copy shares only its loaded model."""
    unpadded = copy.copy(embedder)
    unpadded.model = embedder.model
    unpadded.tokenizer = copy.deepcopy(embedder.tokenizer)
    unpadded.tokenizer.no_padding()
    return unpadded


def _embed_query(embedder: Any, query: str) -> Vector:
    # Some models embed a question differently from a passage.
    embed = getattr(embedder, "embed_query", embedder)
    return np.asarray(embed(input=[query])[0], dtype=np.float32)
