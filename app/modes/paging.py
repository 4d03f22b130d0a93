"""Takes one page from a stream of results, and makes the cursor for the next."""

from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

from pydantic import TypeAdapter

from app.models.cursors import read_cursor, write_cursor
from app.models.envelope import Caveats, NoticeCode
from app.models.errors import HubTimeout
from app.models.requests import PagedRequest
from app.models.results import Result
from app.modes.mode import Answer

T = TypeVar("T")
PositionT = TypeVar("PositionT")


@dataclass
class Pager(Generic[T, PositionT]):
    """A cursor holds the position of the last item served, so a write cannot shift the pages."""

    request: PagedRequest
    shape: TypeAdapter[PositionT]
    position_of: Callable[[T], PositionT]
    limit: int
    offset: int = 0
    cursor_kind: str = ""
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

    async def take(self, stream: AsyncIterator[T], caveats: Caveats) -> list[T]:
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
            caveats.note(
                NoticeCode.TIME_RAN_OUT, "The time ran out before the page was full. Go on from it."
            )
        return self.items

    def answer(self, results: Sequence[Result]) -> Answer:
        """`results` has one for each item that was taken."""

        def cursor_after(index: int) -> str:
            return write_cursor(self._query, self.position_of(self.items[index]))

        return Answer(results, cursor_after, self.more)

    @property
    def _query(self) -> str:
        return self.cursor_kind + self.request.identity()

    @property
    def _skip(self) -> int:
        return 0 if self.request.cursor else self.offset
