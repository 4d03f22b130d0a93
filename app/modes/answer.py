"""What a mode gives back, and how that becomes one page in an envelope."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from app.hub.palace import Palace
from app.models.cursors import read_cursor, write_cursor
from app.models.envelope import AnyEnvelope, Caveats, Envelope, NoticeCode, Result
from app.models.errors import HubTimeout
from app.models.provenance import Provenance
from app.models.requests import PagedRequest

T = TypeVar("T")
PositionT = TypeVar("PositionT")

# Set aside for a cursor's absence from the measured frame, or the notice that replaces it.
SPARE_BYTES = 300


@dataclass(frozen=True)
class Delivery:
    """Who an answer is for, and how much of it their channel carries."""

    provenance: Provenance
    page_bytes: int = 1024 * 1024
    evidence_text: bool = True


@dataclass
class Answer:
    results: Sequence[Result]
    cursor_after: Callable[[int], str] | None = None  # given the index of the last result served
    more: bool = False


@dataclass
class Pager(Generic[T, PositionT]):
    """Takes one page from a stream whose items each know their position."""

    request: PagedRequest
    shape: TypeAdapter[PositionT]
    position_of: Callable[[T], PositionT]
    limit: int
    offset: int = 0
    source: str = ""  # names the kind of position, where hubs differ in it
    items: list[T] = field(default_factory=list)
    more: bool = False

    @property
    def after(self) -> PositionT | None:
        cursor = self.request.cursor
        return read_cursor(self._query, cursor, self.shape) if cursor else None

    @property
    def wanted(self) -> int:
        """One more than the page holds: only that shows whether there is a next one."""
        return self._skip + self.limit + 1

    async def take(self, stream: AsyncIterator[T], palace: Palace) -> list[T]:
        skip = self._skip
        try:
            async for item in stream:
                if skip:
                    skip -= 1
                elif len(self.items) < self.limit:
                    self.items.append(item)
                else:
                    self.more = True
                    break
        except HubTimeout:
            if not self.items:
                raise
            self.more = True
            palace.caveats.note(
                NoticeCode.TIME_RAN_OUT, "The time ran out before the page was full. Go on from it."
            )
        return self.items

    def answer(self, results: Sequence[Result]) -> Answer:
        def cursor_after(index: int) -> str:
            return write_cursor(self._query, self.position_of(self.items[index]))

        return Answer(results, cursor_after, self.more)

    @property
    def _query(self) -> str:
        return self.source + self.request.identity()

    @property
    def _skip(self) -> int:
        return 0 if self.request.cursor else self.offset


def enclose(mode: str, answer: Answer, caveats: Caveats, delivery: Delivery) -> AnyEnvelope:
    """The envelope, ending at the last whole result that the channel carries."""
    room = delivery.page_bytes - len(to_json(frame(mode, caveats, delivery))) - SPARE_BYTES
    count = 0
    for result in answer.results:
        room -= len(to_json(result)) + 1
        cursor_bytes = len(answer.cursor_after(count)) if answer.cursor_after and room < 8192 else 0
        if count and room < cursor_bytes:
            break
        count += 1
    cut = count < len(answer.results)
    if cut and answer.cursor_after is None:
        caveats.may_miss(
            NoticeCode.TRUNCATED,
            f"Only the first {count} of {len(answer.results)} results fit in one reply. Ask for "
            "the rest separately, or narrow the query.",
        )
    envelope = frame(mode, caveats, delivery)
    envelope.results = list(answer.results[:count])
    if answer.cursor_after and (cut or answer.more):
        envelope.next_cursor = answer.cursor_after(count - 1)
    return envelope


def frame(mode: str, caveats: Caveats, delivery: Delivery) -> AnyEnvelope:
    return Envelope(
        mode=mode,
        status="degraded" if caveats.degraded else "ok",
        complete=caveats.complete,
        results=[],
        next_cursor=None,
        notices=caveats.notices,
        provenance=delivery.provenance,
    )
