"""What the extension needs of a palace's storage, and how stored rows make up whole drawers."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from app.contract.records import METADATA_KEYS, PARENT_KEYS, StoredDrawer
from app.extension.storage.pieces import Pieces

Numbers = NDArray[np.int64]


class Row(NamedTuple):
    """A short drawer, or one chunk of a long one."""

    id: str
    text: str
    metadata: dict[str, Any]
    number: int = 0  # Chroma's row number, which is higher for rows stored later

    @property
    def drawer_id(self) -> str:
        return str(next(filter(None, map(self.metadata.get, PARENT_KEYS)), self.id))


class Drawer(NamedTuple):
    id: str
    rows: list[Row]  # in the order of its text
    unused_rows: list[Row]  # chunks left beside a whole row of the same id, as in mid-edit

    @property
    def text(self) -> str:
        return "".join(row.text for row in self.rows)

    @property
    def is_chunked(self) -> bool:
        return self.rows[0].id != self.id

    def label(self, key: str) -> str:
        value = self.rows[0].metadata.get(key)
        return value if isinstance(value, str) else ""

    def record(self) -> StoredDrawer:
        stored = self.rows[0].metadata
        return StoredDrawer(
            drawer_id=self.id,
            wing=self.label("wing"),
            room=self.label("room"),
            content=self.text,
            metadata={key: stored[key] for key in METADATA_KEYS.intersection(stored)},
        )


class Store(Protocol):
    def drawers(self, ids: Sequence[str]) -> dict[str, Drawer]:
        """Those that exist, each whole and from one moment."""

    def candidates(self, pieces: Pieces, numbers: Numbers) -> Iterator[tuple[list[Row], int]]:
        """In batches, at least those of the numbered rows that hold one of the pieces. With each
        batch comes a row number, above which no row is still to come."""


def join_rows(rows: Iterable[Row]) -> dict[str, Drawer]:
    """As the core's `get_drawer` joins them."""
    grouped: defaultdict[str, list[Row]] = defaultdict(list)
    for row in rows:
        grouped[row.drawer_id].append(row)
    drawers = {}
    for drawer_id, found in grouped.items():
        whole = [row for row in found if row.id == drawer_id]
        chunks = sorted((row for row in found if row.id != drawer_id), key=_chunk_order)
        drawers[drawer_id] = Drawer(drawer_id, whole or chunks, chunks if whole else [])
    return drawers


def _chunk_order(row: Row) -> tuple[int, str]:
    return row.metadata.get("chunk_index", 0), row.id
