"""Background work: following the palace when no one asks, and filling the search index."""

import ctypes
import logging
import sys
import threading
import time
from collections.abc import Callable

from app.contract.tools import Fault, NoIndex
from app.extension.core.server import CoreServer
from app.extension.faults import Failure
from app.extension.index.mirror import ChromaMirror
from app.extension.index.search_index import SearchIndex
from app.extension.storage.chroma import ChromaStore
from app.extension.storage.rows import Row

# Often enough to read most of a mine's vectors from Chroma's log before that is cut back.
FOLLOW_EVERY_S = 0.5
WORDS_PER_STEP = 500
VECTORS_PER_STEP = 2_000
ATTEMPTS = 5  # the core now and then reopens its storage under a read
RETRY_AFTER_S = 300

log = logging.getLogger(__name__)


class Builder:
    """Two threads: one keeps the catalog current, and one adds each row's words and vector."""

    def __init__(self, core: CoreServer, store: ChromaStore, mirror: ChromaMirror) -> None:
        self.has_tried = threading.Event()  # set once the first catalog is built, or has failed
        self._core = core
        self._store = store
        self._mirror = mirror
        self._has_work = threading.Event()

    def start(self, *, with_search: bool) -> None:
        threading.Thread(target=self._follow, daemon=True).start()
        if with_search:  # a thread of its own, since reading vectors waits for a mine
            threading.Thread(target=self._keep_filled, daemon=True).start()

    def wait_until_filled(self, seconds: float) -> None:
        """For a query that comes right after a write. Gives up at once if a write is running."""
        give_up_at = time.monotonic() + seconds
        while time.monotonic() < give_up_at and not self._core.writes.under_way:
            with self._mirror.as_it_is():
                index = self._mirror.index
                if index.is_off or not (index.why_not or index.lacking("lacks_vector", 1)):
                    return
            self._has_work.set()
            time.sleep(0.005)

    def _follow(self) -> None:
        last_error = ""
        while True:
            try:
                self._mirror.catch_up()
                self._has_work.set()
            except Exception as error:  # a read meets the same failure, and reports it
                is_empty = isinstance(error, Failure) and error.fault is Fault.NO_PALACE
                if repr(error) != last_error and not is_empty:
                    log.exception("mempalace-gateway: the palace cannot be read")
                last_error = repr(error)
            self.has_tried.set()
            time.sleep(FOLLOW_EVERY_S)

    def _keep_filled(self) -> None:
        failures = 0
        while self._has_work.wait():
            self._has_work.clear()
            index = self._mirror.index
            try:
                self._fill(index)
                failures = 0
            except Exception:
                log.exception("mempalace-gateway: the search index cannot be filled")
                if (failures := failures + 1) >= ATTEMPTS:
                    self._change(index.turn_off, NoIndex.FAILED)
            if index.why_not is NoIndex.FAILED:
                time.sleep(RETRY_AFTER_S)
                self._change(index.start_again)

    def _fill(self, index: SearchIndex) -> None:
        # Words first: storing a row's words clears its vector.
        while index is self._mirror.index and not index.is_off:
            if not (self._add_words(index) or self._add_vectors(index)):
                if index.why_not is NoIndex.BUILDING and self._mirror.has_catalog:
                    _give_back_freed_memory()
                    index.why_not = None
                return

    def _add_words(self, index: SearchIndex) -> bool:
        # No query uses the index while it is being built, so readers need not be locked out.
        with self._mirror.changing:
            if row_ids := index.lacking("lacks_words", WORDS_PER_STEP):
                texts = {row.id: row.text for row in self._store.rows(row_ids)}
                # A row that has just been deleted gets no words. The mirror will drop it.
                index.put_words(Row(row_id, texts.get(row_id, ""), {}) for row_id in row_ids)
        return bool(row_ids)

    def _add_vectors(self, index: SearchIndex) -> bool:
        def text_hashes(row_ids: list[str]) -> dict[str, int]:
            slots, column = index.catalog.slots, index.catalog["text_hash"]
            return {row_id: column[slots[row_id]] for row_id in row_ids if row_id in slots}

        with self._mirror.changing:
            row_ids = index.lacking("lacks_vector", VECTORS_PER_STEP)
            before = text_hashes(row_ids)
        if not row_ids:
            return False
        vectors = self._core.stored_vectors(row_ids)
        self._mirror.catch_up()
        with self._mirror.changing, self._mirror.as_it_is():
            unchanged = [i for i, now in text_hashes(row_ids).items() if now == before[i]]
            index.put_vectors({i: vectors[i] for i in unchanged if i in vectors})
            # Asking again would not help a row that Chroma has no vector for. Its words rank it.
            index.catalog["lacks_vector"][[index.catalog.slots[i] for i in unchanged]] = False
        return True

    def _change(self, change: Callable[..., None], *arguments: object) -> None:
        with self._mirror.changing, self._mirror.as_it_is():
            change(*arguments)


def _give_back_freed_memory() -> None:
    """Building takes more memory than the index holds, and glibc would keep the difference."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
