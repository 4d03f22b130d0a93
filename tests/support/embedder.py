"""An embedding endpoint of the kind that the core can be pointed at, which a test can hold up.

Its vectors count words, so they are quick to make and still put like texts together.
"""

import json
import re
import threading
import zlib
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

DIMENSIONS = 256


class Embedder:
    def __init__(self):
        self.env = {}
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

    def embed(self, texts):
        if (word := self._held_word) and any(word in text for text in texts):
            self.is_holding.set()
            self._released.wait()
        return [{"index": at, "embedding": _vector(text)} for at, text in enumerate(texts)]


def _vector(text):
    counts = [0.01] * DIMENSIONS
    for word in re.findall(r"\w+", text.lower()):
        counts[zlib.crc32(word.encode()) % DIMENSIONS] += 1
    return counts


@contextmanager
def embedding_endpoint():
    embedder = Embedder()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
            body = json.dumps({"data": embedder.embed(texts)}).encode()
            self.send_response(500 if embedder.is_down else 200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            with suppress(ConnectionError):  # a hub that stopped while it was held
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
