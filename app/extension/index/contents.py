"""The writer's own copy of the index, and how it is brought into step with storage."""

import ctypes
import logging
import sys
import time
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

import numpy as np

from app.contract.tools import NoIndex
from app.extension.faults import Failure
from app.extension.index.draft import CatalogDraft
from app.extension.index.snapshot import CatalogOnly, Off, Ready, Snapshot
from app.extension.index.vectors import VectorIndex
from app.extension.index.words import KnownWords, WordIndex
from app.extension.storage.rows import Drawer, Row, Storage, batches, join_rows, read_ahead

ROWS_PER_STEP = 1_000
RETRY_AFTER_S = 300

log = logging.getLogger(__name__)


class Contents:
    """A catalog of the palace's rows, and their words and vectors for as long as those fit."""

    def __init__(self, storage: Storage, memory_limit_bytes: int) -> None:
        self._storage = storage
        self._memory_limit_bytes = memory_limit_bytes
        self._position = storage.position()  # read first, so that no later write is missed
        self._draft = CatalogDraft()
        self._words, self._vectors = WordIndex(), VectorIndex()
        self._filling: Iterator[None] | None = None
        self._lacking_vectors: set[str] = set()  # row ids
        self._off: NoIndex | None = None
        self._retry_at = 0.0

    @property
    def has_filling(self) -> bool:
        return self._filling is not None

    def snapshot(self) -> Snapshot:
        catalog, freed = self._draft.publish()
        self._words.drop(freed)
        self._vectors.drop(freed)
        if self._off:
            return Off(catalog, self._off)
        if self._filling:
            return CatalogOnly(catalog)
        return Ready(catalog, self._words.frozen(), self._vectors.frozen())

    def load(self) -> Iterator[int]:
        """Reads the whole catalog, and yields the number of rows read so far."""
        chunked: set[str] = set()
        rows_read = 0
        for rows in read_ahead(self._storage.all_rows()):
            yield (rows_read := rows_read + len(rows))
            chunked.update(row.drawer_id for row in rows if row.drawer_id != row.id)
            self._draft.add(Drawer(row.id, [row], []) for row in rows if row.drawer_id == row.id)
        # A long drawer's chunks can lie on several pages, so it is read again, whole.
        for ids in batches(sorted(chunked), ROWS_PER_STEP // 4):
            self._draft.remove(ids)
            self._draft.add(self._storage.drawers(ids).values())
        self._start_filling()

    def catch_up(self) -> bool:
        """Takes in what has been written. False if this no longer describes the palace."""
        if (changes := self._storage.changes(self._position)) is None:
            return False
        self._reload(changes.row_ids)
        if changes.checksum and changes.checksum != self._draft.checksum():
            ours, theirs = self._draft.stamps(), self._storage.stamps()
            self._reload({row_id for row_id, _ in ours.items() ^ theirs.items()})
        self._position = changes.position
        return True

    def fill(self, *, is_written_to: bool) -> None:
        """Reads the vectors of new rows, and does one short step of filling a new index."""
        if self._off is NoIndex.FAILED and time.monotonic() > self._retry_at:
            self._start_filling()
        with self._or_turn_off():
            if self._lacking_vectors:
                for _ in self._read_vectors(list(self._lacking_vectors)):
                    pass
                # A write can hide a vector for a moment. Otherwise, asking again would not help.
                if not is_written_to:
                    self._lacking_vectors.clear()
            if self._filling and next(self._filling, StopIteration):
                self._filling = None
                _give_back_freed_memory()

    def _reload(self, row_ids: Collection[str]) -> None:
        draft = self._draft
        for batch in batches(sorted(row_ids), ROWS_PER_STEP // 4):
            rows = self._storage.rows(batch)
            ids = {row.drawer_id for row in rows} | draft.drawers_of(batch)
            chunked = {row.drawer_id for row in rows if row.drawer_id != row.id}
            chunked |= set(filter(draft.has_chunks, ids))
            drawers = join_rows(row for row in rows if row.drawer_id not in chunked)
            drawers |= self._storage.drawers(list(chunked)) if chunked else {}
            draft.remove(ids)
            draft.add(drawers.values())
            if not self._off:
                written = [row for drawer in drawers.values() for row in drawer.rows]
                self._lacking_vectors.update(row.id for row in written)
                with self._or_turn_off():
                    self._put_words(written, KnownWords())

    def _start_filling(self) -> None:
        self._words, self._vectors = WordIndex(), VectorIndex()
        self._off, self._filling = None, self._read_words_and_vectors()

    def _read_words_and_vectors(self) -> Iterator[None]:
        """Yields after each step, so that writes can be taken in meanwhile."""
        row_ids, known_words = self._draft.served_row_ids(), KnownWords()
        for rows in read_ahead(map(self._storage.rows, batches(row_ids, ROWS_PER_STEP))):
            # A row that has changed since it was read here has its words already, or soon will.
            self._put_words(filter(self._draft.is_as_stored, rows), known_words)
            yield
        del known_words
        self._lacking_vectors.clear()
        yield from self._read_vectors(self._draft.served_row_ids())

    def _put_words(self, rows: Iterable[Row], known_words: KnownWords) -> None:
        by_slot = {slot: row for row in rows if (slot := self._draft.served_slot(row.id)) >= 0}
        self._words.put(np.array(list(by_slot), np.intp), list(by_slot.values()), known_words)

    def _read_vectors(self, row_ids: list[str]) -> Iterator[None]:
        for ids, vectors in self._storage.vectors(row_ids):
            slots = np.array([self._draft.served_slot(row_id) for row_id in ids], np.intp)
            # A row that was written while this scan paused already has a newer vector.
            wanted = (slots >= 0) & ~self._vectors.has(slots)
            self._vectors.put(slots[wanted], vectors[wanted])
            self._lacking_vectors.difference_update(ids)
            yield

    @contextmanager
    def _or_turn_off(self) -> Iterator[None]:
        """A failure of words or vectors must not take listings and exact search down with it."""
        try:
            yield
        except Failure:
            if self._filling:
                self._start_filling()
            raise
        except Exception:
            log.exception("mempalace-gateway: the search index failed")
            self._turn_off(NoIndex.FAILED)
        size_bytes = self._draft.size_bytes + self._words.size_bytes + self._vectors.size_bytes
        if size_bytes >= self._memory_limit_bytes and not self._off:
            self._turn_off(NoIndex.MEMORY_LIMIT)

    def _turn_off(self, reason: NoIndex) -> None:
        log.warning("mempalace-gateway: the search index is off (%s), so the core ranks", reason)
        self._words, self._vectors = WordIndex(), VectorIndex()
        self._off, self._filling, self._retry_at = reason, None, time.monotonic() + RETRY_AFTER_S
        self._lacking_vectors.clear()


def _give_back_freed_memory() -> None:
    """Building takes more memory than the index holds, and glibc would keep the difference."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
