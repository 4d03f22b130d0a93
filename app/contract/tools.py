"""The extension's tools, each with its arguments and its reply.

They are called like the core's tools, but the hub does not list them, so agents never see them.
Adding a feature is no change of protocol. Changing a tool's arguments or reply is.
"""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Generic, Literal, TypeVar

from pydantic import BaseModel, Field

from app.contract.facts import FactKey, FactQuery, StoredFact
from app.contract.records import (
    Found,
    Hit,
    Outline,
    Rank,
    StoredDrawer,
    StoredTunnel,
    Taxonomy,
    fingerprint_of,
    sha256_of,
)
from app.contract.scope import Filter, Scope
from app.contract.wings import Access

PROTOCOL = 2
# A client of this name finds `About` under the same name in the hub's reply to `initialize`. That
# reply needs no lock, whereas a stock hub would make a call of an unknown tool wait for a mine.
CLIENT_NAME = "mempalace-gateway"
PROTOCOL_1_TOOL = "gateway_about"  # an extension of protocol 1 shows itself by listing this
MAX_DRAWERS_PER_CALL = 500
MAX_FACTS_PER_CALL = 5_000
MAX_CANDIDATES_PER_TIER = 1_000
FAILURE_CODE = -32050  # of a JSON-RPC error whose `data` is a `Fault`

IndexState = Literal["ready", "building", "off"]


class Feature(StrEnum):
    """The extension switches each on by a check of its own."""

    DRAWERS = "drawers"  # by id, time, file and hash; and their counts
    VERBATIM = "verbatim"
    SEARCH = "search"
    FACTS = "facts"
    TUNNELS = "tunnels"


class Fault(StrEnum):
    """Why the extension could not do something. Its own words could hold the palace's path."""

    NOT_READY = "not_ready"
    NO_PALACE = "no_palace"
    STORAGE_BUSY = "storage_busy"
    DISK_FULL = "disk_full"
    DAMAGED_PALACE = "damaged_palace"
    DAMAGED_GRAPH = "damaged_graph"
    OTHER = "other"


class NoIndex(StrEnum):
    """Why the core has to rank."""

    BUILDING = "building"
    MEMORY_LIMIT = "memory_limit"
    FAILED = "failed"


class Arguments(BaseModel):
    pass


class Version(BaseModel):
    """The part of `About` that no later protocol may change."""

    version: str
    tuned: bool
    protocol: int


class About(Version):
    features: list[str]
    index: IndexState
    writing: bool
    faults: list[Fault]


class Counts(BaseModel):
    taxonomy: Taxonomy


class Fetch(Arguments):
    ids: list[str] = Field(max_length=MAX_DRAWERS_PER_CALL)


class Fetched(BaseModel):
    drawers: dict[str, StoredDrawer]  # under the ids asked for, which may be those of chunks
    answered: int  # how many of the ids: a reply ends early once it is large


class Newest(Arguments):
    scope: Scope
    after: Rank | None
    limit: int = Field(ge=1, le=MAX_DRAWERS_PER_CALL)


class Find(Newest):
    query: str
    near: bool
    seconds: float
    changed_after: int | None  # the first page's `last_change`


class Scoped(BaseModel):
    unknown: list[Filter] = []  # filters that no drawer in the scope's wings passes


class Page(Scoped):
    found: list[Found]
    resume_after: Rank | None


class Matches(Page):
    out_of_time: bool
    last_change: int  # when a drawer in scope was last written, in ticks
    # Matches that were written since the first page, and that belong on a page already served.
    missed: list[Found]


class Search(Arguments):
    query: str
    scope: Scope
    max_distance: float
    prefer_recent: bool
    without: list[int]  # the `short_hash` of each text that the caller has
    limit: int = Field(ge=1, le=MAX_DRAWERS_PER_CALL)
    seconds: float


class Ranking(Scoped):
    hits: list[Hit] = []
    more: bool = False
    no_index: NoIndex | None = None
    query_embedded: bool = True  # if not, words alone have ranked
    without_vector: int = 0  # drawers in scope that are so new that words alone rank them


def shortened(fingerprint: int) -> int:
    """A cursor names up to 100 texts, so it keeps only 32 bits of each fingerprint."""
    return fingerprint & 0xFFFF_FFFF


def short_hash(text: str) -> int:
    return shortened(fingerprint_of(sha256_of(text)))


class Survey(Arguments):
    scope: Scope
    limit: int = Field(ge=1, le=MAX_CANDIDATES_PER_TIER)


class Siblings(Arguments):
    drawer_id: str


class Ids(BaseModel):
    ids: list[str]


class Lookup(Arguments):
    items: list[tuple[str, Scope]]  # a text's SHA-256, and where to look for it


class Holders(BaseModel):
    ids: list[list[str]]  # for each item, the earliest few drawers with that text


class Facts(Arguments):
    query: FactQuery
    after: FactKey | None
    limit: int = Field(ge=1, le=MAX_FACTS_PER_CALL)


class FactPage(BaseModel):
    facts: list[StoredFact]
    more: bool


class Entity(Arguments):
    name: str
    access: Access


class EntityLookup(BaseModel):
    known: bool
    similar: list[str] = []


class Tunnels(BaseModel):
    tunnels: list[StoredTunnel]


ArgumentsT = TypeVar("ArgumentsT", bound=Arguments)
ReplyT = TypeVar("ReplyT", bound=BaseModel)


@dataclass(frozen=True)
class Tool(Generic[ArgumentsT, ReplyT]):
    name: str
    arguments: type[ArgumentsT]
    reply: type[ReplyT]


COUNTS = Tool("gateway_counts", Arguments, Counts)
FETCH = Tool("gateway_fetch", Fetch, Fetched)
NEWEST = Tool("gateway_list", Newest, Page)
FIND = Tool("gateway_match", Find, Matches)
SEARCH = Tool("gateway_rank", Search, Ranking)
SURVEY = Tool("gateway_survey", Survey, Outline)
SIBLINGS = Tool("gateway_siblings", Siblings, Ids)
HOLDERS = Tool("gateway_holders", Lookup, Holders)
FACTS = Tool("gateway_graph", Facts, FactPage)
ENTITY = Tool("gateway_entity", Entity, EntityLookup)
TUNNELS = Tool("gateway_tunnels", Arguments, Tunnels)

# None shares a name with a tool of protocol 1. A gateway of that protocol, whose hub has just been
# upgraded, is then told that the tool is unknown, and falls back to the core's tools.
ALL_TOOLS: tuple[Tool[Any, Any], ...] = (
    *(COUNTS, FETCH, NEWEST, FIND, SEARCH),
    *(SURVEY, SIBLINGS, HOLDERS, FACTS, ENTITY, TUNNELS),
)
