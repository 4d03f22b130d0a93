"""The extension's tools that answer for the whole record: counts, and samples of drawers."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from pydantic import BaseModel, Field

from app.contract.scope import Scope
from app.contract.tally import MAX_BUCKETS_PER_CALL, Position, Tally
from app.contract.tools import MAX_DRAWERS_PER_CALL, Arguments, NoIndex, NoVector, Scoped, Tool

DrawerAxis = Literal["day", "week", "month", "year", "wing", "room", "agent", "device", "file"]


@dataclass(frozen=True)
class Topic:
    """Which of the drawers in scope match. With neither phrases nor a query, all do."""

    phrases: tuple[str, ...] = ()
    query: str | None = None
    max_distance: float | None = None  # None lets the hub choose, and 0 is no limit


@dataclass(frozen=True)
class Grouping:
    axes: tuple[DrawerAxis, ...]
    after: Position | None = None
    limit: int = MAX_BUCKETS_PER_CALL


@dataclass(frozen=True)
class Draw:
    limit: int
    seed: int
    is_varied: bool
    per_file: int | None


class Question(Arguments):
    scope: Scope
    topic: Topic
    seconds: float


class Count(Question):
    grouping: Grouping


class Sample(Question):
    draw: Draw


class Examined(Scoped):
    """How far the hub could tell which drawers match."""

    out_of_time: bool = False
    max_distance: float | None = None  # the cut-off that was used for a query
    no_index: NoIndex | None = None
    no_vector: NoVector | None = None  # why the query could not be embedded
    without_vector: int = 0  # drawers that were needed by meaning, and are too new to have one


class Counted(Examined):
    tally: Tally = Tally(buckets=[], more=False)
    # How many matches are counted at the time of their mining, though they may be older.
    dated_by_filing: int = 0


class Pick(NamedTuple):
    drawer_id: str
    stands_for: int | None = None


class Drawn(Examined):
    picks: list[Pick] = Field(default_factory=list)


class VectorsOf(Arguments):
    ids: list[str] = Field(max_length=MAX_DRAWERS_PER_CALL)


class Vectors(BaseModel):
    by_id: dict[str, list[float]] = {}
    embedder: str | None = None


COUNT = Tool("gateway_tally", Count, Counted)
SAMPLE = Tool("gateway_sample", Sample, Drawn)
VECTORS = Tool("gateway_vectors", VectorsOf, Vectors)
TOOLS = (COUNT, SAMPLE, VECTORS)
