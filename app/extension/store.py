"""What the tools need of a palace's storage, and how its rows make up whole drawers."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from app.extension.probe import Probe

PARENT_KEYS = ("parent_drawer_id", "parent_entry_id")
SERVED_KEYS = (
    "source_file",
    "line_start",
    "line_end",
    "added_by",
    "agent",
    "filed_at",
    "content_date",
    "topic",
    "type",
)
# A scan this short disturbs no one, and is not worth slowing down.
FREE_RUN_S = 0.03


class OutOfTime(Exception):
    pass


class Clock:
    """Bounds a scan's time, and makes a long one give way to other callers."""

    def __init__(self, seconds: float, others_are_at_work: Callable[[], bool]) -> None:
        self._started = self._resumed = time.monotonic()
        self._seconds = seconds
        self._others_are_at_work = others_are_at_work

    def between_reads(self) -> None:
        now = time.monotonic()
        if now - self._started > self._seconds:
            raise OutOfTime
        if now - self._started > FREE_RUN_S and self._others_are_at_work():
            # The core's locks are not fair, and Python runs one thread at a time.
            time.sleep(min(2 * (now - self._resumed), 0.05))
        self._resumed = time.monotonic()


@dataclass(frozen=True)
class Scope:
    wings: Sequence[str] = ()
    room: str | None = None
    agent: str | None = None
    since: str | None = None
    before: str | None = None

    @property
    def labels(self) -> dict[str, Sequence[str]]:
        """The values allowed, by metadata key."""
        allowed = {"wing": self.wings, "room": [self.room], "agent": [self.agent]}
        return {key: kept for key, values in allowed.items() if (kept := [v for v in values if v])}

    @property
    def dates(self) -> tuple[str, str] | None:
        """Bounds for the ISO text of `filed_at`. Left open, they still demand a digit first."""
        return (self.since or "0", self.before or ":") if self.since or self.before else None


class Row(NamedTuple):
    id: str
    text: str
    metadata: dict[str, Any]
    place: str  # descending order is most recently stored first

    @property
    def drawer_id(self) -> str:
        return str(next(filter(None, map(self.metadata.get, PARENT_KEYS)), self.id))


class Head(NamedTuple):
    """A row without its text. Descending order is newest first."""

    filed_at: str
    drawer_id: str
    wing: str
    room: str


@dataclass
class Drawer:
    id: str
    rows: list[Row]

    @property
    def text(self) -> str:
        return "".join(row.text for row in self.rows)

    def label(self, key: str) -> Any:
        return self.rows[0].metadata.get(key)


class Store(Protocol):
    def candidates(self, probe: Probe, scope: Scope, below: str | None) -> Iterator[list[Row]]:
        """At least the rows that could be part of a match, in batches, by descending place."""

    def rows(self, drawer_ids: Sequence[str]) -> list[Row]:
        """Every row of these drawers, from one consistent read."""

    def lookalikes(self, drawer: Drawer) -> list[str]:
        """Ids of at least the drawers whose text equals this one's."""

    def heads(self, scope: Scope) -> Iterator[Head]:
        """One for each row in scope, in no order."""

    def newest(self, scope: Scope, at_most: str | None) -> Iterator[Head]:
        """The same, newest first. Those filed after `at_most` may be left out."""


def whole_drawers(store: Store, ids: Iterable[str]) -> dict[str, Drawer]:
    """Joined as the core's `get_drawer` joins them."""
    wanted = list(dict.fromkeys(ids))
    rows: defaultdict[str, list[Row]] = defaultdict(list)
    for row in store.rows(wanted) if wanted else []:
        rows[row.drawer_id].append(row)
    drawers = {}
    for drawer_id in filter(rows.__contains__, wanted):
        unchunked = [row for row in rows[drawer_id] if row.id == drawer_id]
        chunks = sorted(rows[drawer_id], key=lambda r: (r.metadata.get("chunk_index", 0), r.id))
        drawers[drawer_id] = Drawer(drawer_id, unchunked or chunks)
    return drawers


def is_bookkeeping(drawer_id: str, room: str | None) -> bool:
    return room == "_registry" or drawer_id.startswith(("_reg_", "sentinel_"))


def payload(store: Store, drawer: Drawer) -> dict[str, Any]:
    """In the shape of the core's `get_drawer`, plus a diary entry's copies."""
    copies = []
    if drawer.label("type") == "diary_entry":
        copies = [
            (other.label("filed_at") or "", other.id)
            for other in whole_drawers(store, store.lookalikes(drawer)).values()
            if other.text == drawer.text
            and all(other.label(k) == drawer.label(k) for k in ("agent", "wing", "room", "topic"))
        ]
    return {
        "drawer_id": drawer.id,
        "content": drawer.text,
        "wing": drawer.label("wing") or "",
        "room": drawer.label("room") or "",
        "metadata": {
            key: drawer.label(key) for key in SERVED_KEYS if drawer.label(key) is not None
        },
        "copies": copies,
    }
