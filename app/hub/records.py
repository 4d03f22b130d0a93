"""What the hub stores, in one shape for every version."""

import hashlib
from dataclasses import dataclass
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from pydantic import BaseModel

from app.models.dates import AFTER_ALL_TIMES, Window, Zone, read_timestamp
from app.models.envelope import Drawer, Source
from app.models.refs import make_ref

DIARY_ROOM = "diary"
REGISTRY_ROOM = "_registry"
DEFAULT_AUTHORS = frozenset({"mcp", "mempalace", "checkpoint"})

Filing = tuple[str, str]  # filed_at, drawer id: newest first is descending order
Rank = tuple[float, str]  # score, then a place that only its source can read: also descending
FactKey = tuple[str, str, str, str, str]


@dataclass(frozen=True)
class Scope:
    """Which drawers to look at. No wings means all of them."""

    wings: tuple[str, ...] = ()
    room: str | None = None
    window: Window = Window()  # noqa: RUF009 - frozen
    agent: str | None = None


def file_name(path: str | None) -> str | None:
    # Writers on any system name files, and the Windows flavour knows both separators.
    return PureWindowsPath(path or "").name or None


class Entry(BaseModel):
    """A drawer in a listing, without its text."""

    drawer_id: str
    wing: str = ""
    room: str = ""
    metadata: dict[str, Any]
    content_preview: str = ""

    def label(self, key: str) -> str | None:
        value = self.metadata.get(key)
        return value if isinstance(value, str) and value else None

    def number(self, key: str) -> int | None:
        value = self.metadata.get(key)
        return value if isinstance(value, int) else None

    @property
    def filing(self) -> Filing:
        return self.label("filed_at") or "", self.drawer_id

    @property
    def parent_id(self) -> str | None:
        """Set when this is one chunk of a longer drawer."""
        parent = self.label("parent_drawer_id") or self.label("parent_entry_id")
        return None if parent == self.drawer_id else parent

    @property
    def is_diary_entry(self) -> bool:
        return self.label("type") == "diary_entry"

    @property
    def is_bookkeeping(self) -> bool:
        return self.room == REGISTRY_ROOM or self.drawer_id.startswith(("_reg_", "sentinel_"))


class StoredDrawer(Entry):
    content: str
    copies: list[Filing] = []  # of a diary entry that was replayed, itself included

    def original_within(self, window: Window) -> "StoredDrawer":
        """The earliest copy that was filed in the window. Copies differ in nothing else."""
        filed_at, drawer_id = min(
            (copy for copy in self.copies if window.holds(copy[0])), default=self.filing
        )
        if drawer_id == self.drawer_id:
            return self
        metadata = self.metadata | {"filed_at": filed_at}
        return self.model_copy(update={"drawer_id": drawer_id, "metadata": metadata})

    def present(self, zone: Zone) -> Drawer:
        added_by = self.label("added_by")
        agent, _, device = (added_by or "").partition("@")
        if added_by is None:
            agent = self.label("agent") or ""
        return Drawer(
            ref=make_ref(self.wing, self.room, self.drawer_id),
            text=self.content,
            sha256=hashlib.sha256(self.content.encode()).hexdigest(),
            copies=len(self.copies) or 1,
            source=Source(
                wing=self.wing or None,
                room=self.room or None,
                drawer_id=self.drawer_id,
                file=file_name(self.label("source_file")),
                line_start=self.number("line_start"),
                line_end=self.number("line_end"),
                added_by=added_by,
                agent=None if agent in DEFAULT_AUTHORS else agent or None,
                origin_device=device or None,
                filed_at=read_timestamp(self.label("filed_at"), zone),
                content_date=self.label("content_date"),
                topic=self.label("topic"),
            ),
        )


class Hit(BaseModel):
    """A search hit. Its `text` may be stitched from several drawers, so it is never served."""

    drawer_id: str | None = None
    text: str = ""
    wing: str = ""
    room: str = ""
    source_path: str = ""
    created_at: str = ""
    similarity: float | None = None
    distance: float | None = None
    drawer: StoredDrawer | None = None


class Ranking(BaseModel):
    results: list[Hit]
    query_sanitized: bool = False
    sanitizer: dict[str, Any] = {}
    vector_disabled: bool = False
    date_filter_pool_truncated: bool = False


class Match(NamedTuple):
    rank: Rank
    drawer: StoredDrawer


class Outline(BaseModel):
    """The newest drawers of each room, and how many there are in all."""

    entries: list[Entry]
    total: int
    diary_entries: int  # which are in neither


class StoredFact(BaseModel):
    subject: str
    predicate: str
    object: str
    valid_from: str | None = None
    valid_to: str | None = None
    confidence: float | None = None
    source_file: str | None = None
    source_drawer_id: str | None = None
    copies: int = 1

    @property
    def key(self) -> FactKey:
        """Equal for copies. Ascending order is oldest first, undated last."""
        start = AFTER_ALL_TIMES if self.valid_from is None else self.valid_from
        end = AFTER_ALL_TIMES if self.valid_to is None else self.valid_to
        return start, self.subject, self.predicate, self.object, end


def entity_id(name: str) -> str:
    """The core's rule for when two names mean one entity."""
    return name.lower().replace(" ", "_").replace("'", "")


class EntityLookup(BaseModel):
    known: bool
    similar: list[str] = []


class About(BaseModel):
    version: str
    tuned: bool
