"""The extension's tools that choose the best drawers: for a query, and for a wake-up."""

from pydantic import Field

from app.contract.records import (
    Hit,
    Outline,
    fingerprint_of,
    sha256_of,
)
from app.contract.scope import Scope
from app.contract.tools import MAX_DRAWERS_PER_CALL, Arguments, NoIndex, Scoped, Tool

MAX_CANDIDATES_PER_TIER = 1_000


class Search(Arguments):
    query: str
    scope: Scope
    max_distance: float
    prefer_recent: bool
    without: list[int]  # the `short_hash` of each text that the caller has
    limit: int = Field(ge=1, le=MAX_DRAWERS_PER_CALL)
    seconds: float


class Ranking(Scoped):
    hits: list[Hit] = Field(default_factory=list)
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


SEARCH = Tool("gateway_rank", Search, Ranking)
SURVEY = Tool("gateway_survey", Survey, Outline)
TOOLS = (SEARCH, SURVEY)
