"""The words and vectors of a catalog's rows, and whether they are ready to be searched."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from app.contract.tools import NoIndex
from app.extension.index.catalog import BYTES_PER_ROW, Catalog
from app.extension.index.ranking import Ranker
from app.extension.storage.rows import Row

log = logging.getLogger(__name__)


class SearchIndex:
    """Turns itself off past its memory limit or after a failure. The core then ranks."""

    def __init__(self, catalog: Catalog, memory_limit_bytes: int) -> None:
        self.catalog = catalog
        self.ranker = Ranker()
        self.version = object()  # another one after each change to the rows or their words
        # None once it is ready.
        self.why_not: NoIndex | None = (
            NoIndex.BUILDING if memory_limit_bytes else NoIndex.MEMORY_LIMIT
        )
        self._memory_limit_bytes = memory_limit_bytes

    @property
    def is_off(self) -> bool:
        return self.why_not not in (None, NoIndex.BUILDING)

    @property
    def size_bytes(self) -> int:
        return self.ranker.size_bytes + len(self.catalog.row_ids) * BYTES_PER_ROW

    def lacking(self, column: str, limit: int) -> list[str]:
        """Ids of rows whose `lacks_words` or `lacks_vector` is set."""
        slots = np.flatnonzero(self.catalog[column] & self.catalog["served"])[:limit]
        return [self.catalog.row_ids[slot] for slot in slots]

    def put_words(self, rows: Iterable[Row]) -> None:
        self.version = object()
        lacks_words = self.catalog["lacks_words"]
        texts = {self.catalog.slots[row.id]: row.text for row in rows}
        if (slots := [slot for slot in texts if lacks_words[slot]]) and not self.is_off:
            with self._or_turn_off():
                self.ranker.put(slots, [texts[slot] for slot in slots])
                lacks_words[slots] = False

    def put_vectors(self, by_row_id: Mapping[str, NDArray[np.float32]]) -> None:
        if by_row_id and not self.is_off:
            slots = [self.catalog.slots[row_id] for row_id in by_row_id]
            with self._or_turn_off():
                self.ranker.put_vectors(slots, np.stack(list(by_row_id.values())))
                self.catalog["lacks_vector"][slots] = False

    def drop(self, slots: Sequence[int]) -> None:
        if slots and not self.is_off:
            with self._or_turn_off():
                self.ranker.drop(slots)

    def start_again(self) -> None:
        self.ranker, self.why_not = Ranker(), NoIndex.BUILDING
        self.catalog["lacks_words"][:] = self.catalog["lacks_vector"][:] = True

    def turn_off(self, reason: NoIndex) -> None:
        log.warning("mempalace-gateway: the search index is off (%s), so the core ranks", reason)
        self.ranker, self.why_not = Ranker(), reason

    @contextmanager
    def _or_turn_off(self) -> Iterator[None]:
        """A failure here must not take listings and verbatim search down with it."""
        try:
            yield
        except Exception:
            log.exception("mempalace-gateway: the search index failed")
            self.turn_off(NoIndex.FAILED)
        if self.size_bytes > self._memory_limit_bytes:
            self.turn_off(NoIndex.MEMORY_LIMIT)
