"""The one shape of every answer, and the results that it can hold."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, Field

from app.models.dates import FactState
from app.models.provenance import Provenance


class Source(BaseModel):
    """Where a drawer is, and who wrote it. Authors are self-declared."""

    wing: str | None
    room: str | None
    drawer_id: str
    file: str | None
    line_start: int | None
    line_end: int | None
    added_by: str | None
    agent: str | None
    origin_device: str | None
    filed_at: datetime | None
    content_date: str | None
    topic: str | None


class Drawer(BaseModel):
    """A whole drawer, exactly as stored."""

    ref: str
    text: str
    score: float | None = None
    distance: float | None = None
    spans: list[list[int]] | None = Field(None, description="[start, end) in code points.")
    sha256: str
    copies: int
    source: Source


class Evidence(BaseModel):
    """The drawer that a fact came from. Over MCP its text is left out."""

    ref: str
    text: str | None = Field(None, exclude_if=lambda text: text is None)
    score: None = None
    sha256: str
    copies: int
    source: Source


class Fact(BaseModel):
    subject: str
    predicate: str
    object: str
    valid_from: str | None
    valid_to: str | None
    state: FactState
    confidence: float | None
    source_file: str | None
    copies: int
    evidence: Evidence | None


class Room(BaseModel):
    room: str
    count: int


class Wing(BaseModel):
    wing: str
    count: int = Field(description="Stored rows: a long drawer counts once per chunk.")
    rooms: list[Room]


class ModeSupport(BaseModel):
    support: Literal["full", "partial"]
    limits: list[str]


class HubStatus(BaseModel):
    version: str | None
    healthy: bool
    extension: str | None = Field(description="The version of our extension in the hub, if any.")
    tuned: bool


class Status(BaseModel):
    gateway_version: str
    hub: HubStatus
    modes: dict[str, ModeSupport]


Result = Drawer | Fact | Wing | Status
ResultT = TypeVar("ResultT", bound=Result)


class NoticeCode(StrEnum):
    NOT_EXHAUSTIVE = "not_exhaustive"
    TRUNCATED = "truncated"
    TIME_RAN_OUT = "time_ran_out"
    DIARIES_LEFT_OUT = "diaries_left_out"
    QUERY_SHORTENED = "query_shortened"
    NAME_RESOLVED = "name_resolved"
    UNKNOWN_WING = "unknown_wing"
    UNKNOWN_ROOM = "unknown_room"
    UNKNOWN_ENTITY = "unknown_entity"
    UNKNOWN_AGENT = "unknown_agent"
    DRAWER_NOT_FOUND = "drawer_not_found"
    WITHHELD = "withheld"
    UNSUPPORTED_BY_HUB = "unsupported_by_hub"
    VECTOR_SEARCH_DISABLED = "vector_search_disabled"


class Notice(BaseModel):
    code: str
    message: str


class Envelope(BaseModel, Generic[ResultT]):
    mode: str
    status: Literal["ok", "degraded", "unavailable"]
    complete: bool = Field(
        description="False when a match may exist that neither this page nor next_cursor reaches."
    )
    results: list[ResultT]
    next_cursor: str | None
    notices: list[Notice]
    provenance: Provenance

    @classmethod
    def unavailable(cls, mode: str, cause: Notice, provenance: Provenance) -> Self:
        return cls(
            mode=mode,
            status="unavailable",
            complete=False,
            results=[],
            next_cursor=None,
            notices=[cause],
            provenance=provenance,
        )


AnyEnvelope = Envelope[Any]


@dataclass
class Caveats:
    """What an answer has to own up to, gathered by every layer while it is worked out."""

    notices: list[Notice] = field(default_factory=list)
    complete: bool = True
    degraded: bool = False

    def note(self, code: NoticeCode, message: str) -> None:
        notice = Notice(code=code, message=message)
        if notice not in self.notices:
            self.notices.append(notice)

    def may_miss(self, code: NoticeCode, message: str) -> None:
        self.complete = False
        self.note(code, message)

    def copy(self) -> "Caveats":
        return Caveats(list(self.notices), self.complete, self.degraded)
