"""What a reader does. Nothing above this knows which kind of hub it has."""

from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from app.contract.facts import StoredFact
from app.contract.records import Found, Hit, Outline, Rank, StoredDrawer, StoredTunnel, Taxonomy
from app.contract.scope import Scope
from app.matching.needle import Needle

MayServe = Callable[[StoredDrawer], bool]

DEFAULT_MAX_DISTANCE = 1.5  # the core's


class Read(Enum):
    """The kinds of read that a mode can be made of."""

    COUNTS = auto()
    FETCH = auto()
    SEARCH = auto()
    FIND = auto()
    LISTING = auto()
    OUTLINE = auto()
    SIBLINGS = auto()
    HOLDERS = auto()
    TUNNELS = auto()
    RECORD = auto()  # counts and samples
    FACTS = auto()
    TIMELINE = auto()  # facts, with no entity named


@dataclass(frozen=True)
class Sieve:
    """What a listing leaves out of its scope."""

    may_serve: MayServe
    phrases: tuple[str, ...] = ()  # if there are any, a drawer must hold one
    skip: int = 0  # how many of the first drawers that pass


@dataclass(frozen=True)
class SearchQuery:
    text: str
    limit: int
    max_distance: float | None = None  # 0 is no limit
    prefer_recent: bool = False
    by_core: bool = False  # the caller wants the core's own order
    unite: bool = False  # where the core ranks, it is to add keyword matches
    with_facts: bool = False  # also find the current facts whose entity the query names
    without: frozenset[int] = frozenset()  # texts served on earlier pages, as `short_hash` has them


@dataclass(frozen=True)
class Best:
    hits: list[Hit]  # each text once
    more: bool
    later: Mapping[str, StoredDrawer] | None = None  # by a hit's id; None where the core ranked
    is_weak: bool = False  # no hit matches well
    facts: list[StoredFact] | None = None  # None if they were not looked for


@dataclass
class Watermark:
    """When the scope was last written, as of a verbatim search's first page. A later page also
    yields matches written since then that rank before its cursor, for the mode to report."""

    ticks: int | None = None


class Reader(Protocol):
    def limits(self, read: Read) -> list[str]:
        """This reader's limitations for the given read, as sentences for the status."""

    def cursor_kind(self, read: Read) -> str:
        """A cursor is refused by a reader of another kind, which would skip or repeat results."""

    async def taxonomy(self) -> Taxonomy:
        """Only what the caller may see."""

    async def fetch(self, ids: Sequence[str]) -> dict[str, StoredDrawer]:
        """Those that exist, under the ids asked for. A chunk's id gives its whole drawer."""

    async def search(self, query: SearchQuery, scope: Scope, may_serve: MayServe) -> Best: ...

    def find(
        self, needle: Needle, scope: Scope, after: Rank | None, wanted: int, watermark: Watermark
    ) -> AsyncIterator[Found]:
        """Best first. `wanted`, here and below, is a guess at how many will be taken."""

    def newest(
        self, scope: Scope, after: Rank | None, wanted: int, sieve: Sieve
    ) -> AsyncIterator[Found]:
        """Yields drawers in the scope's order. Here and in `find`, a replayed diary entry appears
        once, as its earliest copy in scope."""

    async def outline(self, scope: Scope, wanted: int) -> Outline: ...

    async def siblings(self, drawer: StoredDrawer) -> list[str]: ...

    async def holders(self, items: Sequence[tuple[str, Scope]]) -> list[list[str] | None]: ...

    async def tunnels(self) -> list[StoredTunnel]: ...


ReaderFor = Callable[[Read], Reader]  # the one that is chosen for a kind of read
