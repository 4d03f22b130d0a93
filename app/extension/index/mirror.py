"""Keeps the catalog in step with the palace. Every read first asks whether that has changed."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from typing import TypeVar

from app.contract.tools import Fault
from app.extension.faults import Failure
from app.extension.index.catalog import Catalog
from app.extension.index.search_index import SearchIndex
from app.extension.storage.chroma import TEXTS_PER_READ, Changes, ChromaStore, Version
from app.extension.storage.public import PublicStore
from app.extension.storage.rows import Row, join_rows
from app.extension.writes import Writes

T = TypeVar("T")

PATIENCE_S = 2  # with a catalog that is being built, before a read is refused
TRUST_SNAPSHOT_S = 10


class Mirror(ABC):
    is_building = False

    @abstractmethod
    def catch_up(self) -> None:
        """Brings every finished write into the catalog."""

    @abstractmethod
    def as_it_is(self) -> AbstractContextManager[Catalog]:
        """The catalog. It is locked meanwhile, so be quick."""

    def catalog(self) -> Catalog:
        with self.current() as catalog:
            return catalog

    def current(self) -> AbstractContextManager[Catalog]:
        self.catch_up()
        return self.as_it_is()


class ChromaMirror(Mirror):
    """Follows Chroma's log of writes, so the cost goes with the change and not with the palace."""

    def __init__(self, store: ChromaStore, memory_limit_bytes: int) -> None:
        self.index = SearchIndex(Catalog(), memory_limit_bytes)
        # Whoever changes the catalog holds both, taken in this order. Readers hold only the second.
        self.changing = threading.Lock()
        self._reading = threading.Lock()
        self._store = store
        self._memory_limit_bytes = memory_limit_bytes
        self._version: Version | None = None

    @property
    def has_catalog(self) -> bool:
        return self._version is not None

    @contextmanager
    def as_it_is(self) -> Iterator[Catalog]:
        with self._reading:
            yield self.index.catalog

    def catch_up(self) -> None:
        if self._store.version() == self._version:
            return
        while not self.changing.acquire(timeout=PATIENCE_S):
            if self.is_building:
                raise Failure(Fault.NOT_READY)
        try:
            old, new = self._version, self._store.version()
            if old is None or old.collection_id != new.collection_id or old > new:
                self._build()  # at first, and after a repair or a restore
            elif old != new:
                self._apply(self._store.changes(old, new))
            self._version = new
        finally:
            self.changing.release()

    def _build(self) -> None:
        """What is written meanwhile comes after the version read before, so it is applied next."""
        self.is_building = True
        try:
            catalog = Catalog()
            for rows in self._store.all_rows():
                chunked = {row.drawer_id for row in rows if row.drawer_id != row.id}
                drawers = join_rows(row for row in rows if row.drawer_id not in chunked)
                # A long drawer's chunks can lie on several pages, so it is read whole.
                unread = [found for found in chunked if not catalog.slots_of(found)]
                for drawer in (drawers | self._store.drawers(unread)).values():
                    catalog.replace(drawer.id, drawer)
            with self._reading:
                self.index = SearchIndex(catalog, self._memory_limit_bytes)
        finally:
            self.is_building = False

    def _apply(self, changes: Changes) -> None:
        self._reload(changes.row_ids, changes)
        known = self.index.catalog.slots
        if not changes.is_whole and self._store.count() != len(known):
            self._reload(known.keys() - self._store.all_row_ids(), changes)

    def _reload(self, row_ids: Iterable[str], changes: Changes) -> None:
        catalog = self.index.catalog
        for batch in batches(sorted(row_ids), TEXTS_PER_READ):
            rows = self._store.rows(batch)
            drawer_ids = {row.drawer_id for row in rows}
            drawer_ids |= {
                catalog.drawer_ids[catalog.slots[i]] for i in batch if i in catalog.slots
            }
            drawers = join_rows(row for row in rows if _is_alone(row, catalog))
            if others := list(drawer_ids - drawers.keys()):
                drawers |= self._store.drawers(others)
            with self._reading:
                for drawer_id in drawer_ids:
                    self.index.drop(catalog.replace(drawer_id, drawers.get(drawer_id)))
                written = [row for drawer in drawers.values() for row in drawer.rows]
                self.index.put_words(written)
                self.index.put_vectors(
                    {
                        row.id: changes.vectors[row.id]
                        for row in written
                        if row.id in changes.vectors
                    }
                )


class SnapshotMirror(Mirror):
    """For a backend with no log to follow: reads everything again once something has changed."""

    def __init__(self, store: PublicStore, writes: Writes) -> None:
        self._store = store
        self._writes = writes
        self._lock = threading.Lock()
        self._catalog = Catalog()
        self._taken_of: object = None
        self._expires = 0.0

    def catch_up(self) -> None:
        # Another process may write to a database server. The count shows most of that, and the
        # expiry bounds how long the rest goes unseen.
        state = self._store.count(), self._writes.finished
        with self._lock:
            if state != self._taken_of or time.monotonic() > self._expires:
                catalog = Catalog()
                for drawer in join_rows(self._store.all_rows()).values():
                    catalog.replace(drawer.id, drawer)
                self._catalog, self._taken_of = catalog, state
                self._expires = time.monotonic() + TRUST_SNAPSHOT_S

    @contextmanager
    def as_it_is(self) -> Iterator[Catalog]:
        with self._lock:
            yield self._catalog


def batches(items: Sequence[T], size: int) -> Iterator[Sequence[T]]:
    return (items[start : start + size] for start in range(0, len(items), size))


def _is_alone(row: Row, catalog: Catalog) -> bool:
    """Whether this row is its whole drawer, and no chunks of that are known."""
    return row.drawer_id == row.id and all(
        catalog.row_ids[slot] == row.id for slot in catalog.slots_of(row.id)
    )
