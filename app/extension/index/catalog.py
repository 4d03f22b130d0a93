"""What filters and listings need to know of every stored row, as columns in memory. No text."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from app.contract.clocks import CLOCK_KEYS, stored_time, ticks
from app.contract.records import (
    Taxonomy,
    file_name,
    fingerprint_of,
    is_bookkeeping,
    is_fragment,
    replay_key,
    sha256_of,
)
from app.extension.storage.rows import Drawer
from app.matching.forms import compose

T = TypeVar("T", bound=Hashable)

BYTES_PER_ROW = 400  # measured: the columns, and the ids with their lookup
_COLUMN_TYPES: dict[str, Any] = {
    # Of the row itself:
    "served": np.bool_,  # false for a free slot and for bookkeeping
    "number": np.int64,
    "text_hash": np.int64,
    "offset": np.int32,  # of its text within its drawer's
    "is_first": np.bool_,  # one row of each drawer has this set
    "lacks_words": np.bool_,
    "lacks_vector": np.bool_,
    # Of its drawer, and so equal for all chunks:
    "first": np.int32,  # the slot of its first row
    "wing": np.int32,
    "room": np.int32,
    "file": np.int32,
    "author": np.int32,
    "part": np.int32,
    "chars": np.int32,
    "fingerprint": np.int64,
    "replay": np.int64,  # equal for copies of a diary entry, and 0 for other drawers
    "is_fragment": np.bool_,
    **dict.fromkeys(CLOCK_KEYS, np.int64),
}


class Codes(Generic[T]):
    """A number for each distinct value, so that a column can hold it."""

    def __init__(self, *values: T) -> None:
        self.values: list[T] = list(values)
        self.known: dict[T, int] = {value: code for code, value in enumerate(values)}

    def code(self, value: T) -> int:
        if value not in self.known:
            self.known[value] = len(self.values)
            self.values.append(value)
        return self.known[value]


class Catalog:
    """Each row has a slot: its position in every column. A freed slot is used again.

    Whoever reads or changes it must hold the lock of the mirror that it belongs to.
    """

    def __init__(self) -> None:
        self.row_ids: list[str] = []  # by slot
        self.drawer_ids: list[str] = []  # by slot
        self.slots: dict[str, int] = {}  # by row id
        self.wings: Codes[str] = Codes()
        self.rooms: Codes[str] = Codes()
        self.authors: Codes[tuple[str, str]] = Codes()  # `added_by`, and a diary's `agent`
        self.files: Codes[tuple[str, str]] = Codes(("", ""))  # wing and path; 0 is no file
        self.files_by_name: defaultdict[str, list[int]] = defaultdict(list)
        self.rows_in_file: Counter[int] = Counter()
        self.replays: Counter[int] = Counter()
        self.file_order: dict[int, dict[int, int]] = {}  # a cache: by file, each slot's place
        self.shortest_chunk = 2**31  # in characters, of those that another chunk follows
        self._columns = {name: np.zeros(0, kind) for name, kind in _COLUMN_TYPES.items()}
        self._chunk_slots: dict[str, list[int]] = {}  # by drawer id
        self._rows_in_room: Counter[tuple[int, int]] = Counter()
        self._free: list[int] = []

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self._columns[column][: len(self.row_ids)]

    def slots_of(self, drawer_id: str) -> list[int]:
        if drawer_id in self._chunk_slots:
            return self._chunk_slots[drawer_id]
        slot = self.slots.get(drawer_id)
        return [] if slot is None or self.drawer_ids[slot] != drawer_id else [slot]

    def first_slot(self, drawer_or_chunk_id: str) -> int | None:
        """None unless this names a drawer that may be served."""
        slot = self.slots.get(drawer_or_chunk_id)
        slots = self.slots_of(drawer_or_chunk_id if slot is None else self.drawer_ids[slot])
        return slots[0] if slots and self._columns["served"][slots[0]] else None

    def taxonomy(self) -> Taxonomy:
        counts: Taxonomy = {}
        for (wing, room), rows in self._rows_in_room.items():
            if rows:
                counts.setdefault(self.wings.values[wing], {})[self.rooms.values[room]] = rows
        return counts

    def replace(self, drawer_id: str, drawer: Drawer | None) -> list[int]:
        """Stores a drawer, or with None forgets it. Returns the slots that this has freed."""
        rows = [*drawer.rows, *drawer.unused_rows] if drawer else []
        kept = {row.id for row in rows}
        old_slots = self.slots_of(drawer_id)
        freed = [slot for slot in old_slots if self.row_ids[slot] not in kept]
        for slot in old_slots:
            self._retire(slot)
        self._chunk_slots.pop(drawer_id, None)
        for slot in freed:
            del self.slots[self.row_ids[slot]]
            self._columns["text_hash"][slot] = 0
        if drawer:
            slots = [self._slot_for(row.id, drawer_id) for row in rows]
            if len(slots) > 1 or drawer.is_chunked:
                self._chunk_slots[drawer_id] = slots
            if not is_bookkeeping(drawer_id, drawer.label("room")):
                self._fill(slots[: len(drawer.rows)], drawer)
        self._free += freed
        return freed

    def _slot_for(self, row_id: str, drawer_id: str) -> int:
        if row_id not in self.slots and not self._free:
            self._free.append(len(self.row_ids))
            self.row_ids.append("")
            self.drawer_ids.append("")
            if len(self.row_ids) > len(self._columns["served"]):
                spare = len(self.row_ids) // 4 + 1024
                self._columns = {k: np.pad(v, (0, spare)) for k, v in self._columns.items()}
        if row_id not in self.slots:
            self.slots[row_id] = self._free.pop()
            self.row_ids[self.slots[row_id]] = row_id
        slot = self.slots[row_id]
        # One string for both lists where they agree, which saves a tenth of the memory.
        self.drawer_ids[slot] = self.row_ids[slot] if row_id == drawer_id else drawer_id
        return slot

    def _fill(self, slots: list[int], drawer: Drawer) -> None:
        columns, shared = self._columns, dict(self._drawer_values(drawer), first=slots[0])
        offset = 0
        for slot, row in zip(slots, drawer.rows, strict=True):
            for name, value in shared.items():
                columns[name][slot] = value
            columns["served"][slot], columns["is_first"][slot] = True, slot == slots[0]
            columns["number"][slot], columns["offset"][slot] = row.number, offset
            if columns["text_hash"][slot] != (text_hash := hash(row.text) or 1):
                columns["text_hash"][slot] = text_hash
                columns["lacks_words"][slot] = columns["lacks_vector"][slot] = True
            offset += len(row.text)
            if slot != slots[-1]:
                self.shortest_chunk = max(min(self.shortest_chunk, len(row.text)), 1)
            self._count(slot, 1)

    def _drawer_values(self, drawer: Drawer) -> Iterator[tuple[str, int]]:
        metadata, text = drawer.rows[0].metadata, drawer.text
        wing, room = drawer.label("wing"), drawer.label("room")
        fingerprint, replay = fingerprint_of(sha256_of(text)), replay_key(wing, room, metadata)
        part = metadata.get("chunk_index")
        yield "wing", self.wings.code(wing)
        yield "room", self.rooms.code(room)
        yield "file", self._file_code(wing, drawer.label("source_file"))
        yield "author", self.authors.code((drawer.label("added_by"), drawer.label("agent")))
        yield "part", part % 2**31 if isinstance(part, int) else 0
        yield "chars", len(text)
        yield "fingerprint", fingerprint
        yield "replay", (hash((replay, fingerprint)) or 1) if replay else 0
        yield "is_fragment", is_fragment(metadata)
        for clock in CLOCK_KEYS:
            yield clock, ticks(stored_time(metadata, clock, zone=None))

    def _file_code(self, wing: str, path: str) -> int:
        if not (name := file_name(path)):
            return 0
        if (wing, path) not in self.files.known:
            self.files_by_name[compose(name)].append(self.files.code((wing, path)))
        return self.files.known[wing, path]

    def _retire(self, slot: int) -> None:
        if self._columns["served"][slot]:
            self._count(slot, -1)
        self._columns["served"][slot] = self._columns["is_first"][slot] = False

    def _count(self, slot: int, change: int) -> None:
        columns = self._columns
        file, replay = columns["file"].item(slot), columns["replay"].item(slot)
        self._rows_in_room[columns["wing"].item(slot), columns["room"].item(slot)] += change
        self.rows_in_file[file] += change
        self.file_order.pop(file, None)
        if replay and columns["is_first"][slot]:
            self.replays[replay] += change
