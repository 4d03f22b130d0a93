"""An embedding endpoint of the kind that the core can be pointed at, which a test can disturb.

Its vectors count words, so they are quick to make and still put like texts together.
"""

import json
import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Embedder:
    """A test may change `dimensions`, `model`, `key` and `is_down` while hubs are using it."""

    def __init__(self):
        self.env = {}
        self.dimensions = 256
        self.model = 0  # another number gives unrelated vectors of the same size
        self.key = None  # once this is set, a request that does not bear it is refused
        self.is_down = False
        self.is_holding = threading.Event()
        self._held_word = None
        self._released = threading.Event()

    @contextmanager
    def holding(self, word):
        """Meanwhile, a text with this word gets no answer."""
        self.is_holding.clear()
        self._released.clear()
        self._held_word = word
        try:
            yield
        finally:
            self._held_word = None
            self._released.set()

    def answer(self, texts, authorization):
        if (word := self._held_word) and any(word in text for text in texts):
            self.is_holding.set()
            self._released.wait()
        if self.is_down:
            return HTTPStatus.INTERNAL_SERVER_ERROR, {"error": "down"}
        if self.key and authorization != f"Bearer {self.key}":
            return HTTPStatus.UNAUTHORIZED, {"error": "wrong key"}
        vectors = enumerate(map(self.vector, texts))
        return HTTPStatus.OK, {"data": [{"index": at, "embedding": one} for at, one in vectors]}

    def vector(self, text):
        counts = [0.01] * self.dimensions
        for word in re.findall(r"\w+", text.lower()):
            counts[(zlib.crc32(word.encode()) + self.model) % self.dimensions] += 1
        return counts


@contextmanager
def embedding_endpoint(embedder=None):
    embedder = embedder or Embedder()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            status, answer = embedder.answer(texts, self.headers["Authorization"])
            body = json.dumps(answer).encode()
            with suppress(ConnectionError):  # a hub that stopped while it was held
                self.send_response(status)
                self.send_header("Content-Length", str(len(body)))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        embedder.env = {
            "MEMPALACE_EMBEDDING_MODEL": "openai-compat",
            "MEMPALACE_EMBEDDING_API_URL": f"http://127.0.0.1:{server.server_port}",
            "MEMPALACE_EMBEDDING_API_MODEL": "counted-words",
        }
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield embedder
        finally:
            server.shutdown()
