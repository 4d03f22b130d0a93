"""The extension's tools that find drawers by id, time, text, file and hash."""

from pydantic import BaseModel, Field

from app.contract.record_tools import Examined, Question
from app.contract.records import (
    Found,
    Rank,
    StoredDrawer,
    StoredTunnel,
    Taxonomy,
)
from app.contract.scope import Scope
from app.contract.tools import MAX_DRAWERS_PER_CALL, Arguments, Tool
from app.contract.wings import Access


class Counting(Arguments):
    access: Access


class Counts(BaseModel):
    taxonomy: Taxonomy


class Fetch(Arguments):
    ids: list[str] = Field(max_length=MAX_DRAWERS_PER_CALL)
    access: Access = Access()  # decides which later fact a drawer's `superseded_by` may name


class Fetched(BaseModel):
    drawers: dict[str, StoredDrawer]  # under the ids asked for, which may be those of chunks
    answered: int  # how many of the ids: a reply ends early once it is large


class Newest(Question):
    after: Rank | None
    skip: int = 0
    limit: int = Field(ge=1, le=MAX_DRAWERS_PER_CALL)


class Find(Arguments):
    scope: Scope
    after: Rank | None
    limit: int = Field(ge=1, le=MAX_DRAWERS_PER_CALL)
    query: str
    near: bool
    seconds: float
    changed_after: int | None  # the first page's `last_change`


class Page(Examined):
    found: list[Found]
    resume_after: Rank | None


class Matches(Page):
    last_change: int  # when a drawer in scope was last written, in ticks
    # Matches that were written since the first page, and that belong on a page already served.
    missed: list[Found]


class Siblings(Arguments):
    drawer_id: str


class Ids(BaseModel):
    ids: list[str]


class Lookup(Arguments):
    items: list[tuple[str, Scope]]  # a text's SHA-256 or its start, and where to look for it


class Holders(BaseModel):
    ids: list[list[str]]  # for each item, the earliest few drawers with that text


class Tunnels(BaseModel):
    tunnels: list[StoredTunnel]


COUNTS = Tool("gateway_counts", Counting, Counts)
FETCH = Tool("gateway_fetch", Fetch, Fetched)
NEWEST = Tool("gateway_list", Newest, Page)
FIND = Tool("gateway_matches", Find, Matches)
SIBLINGS = Tool("gateway_siblings", Siblings, Ids)
HOLDERS = Tool("gateway_holders", Lookup, Holders)
TUNNELS = Tool("gateway_tunnels", Arguments, Tunnels)
TOOLS = (COUNTS, FETCH, NEWEST, FIND, SIBLINGS, HOLDERS, TUNNELS)
