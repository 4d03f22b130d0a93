"""What a reader of the knowledge graph does, and the one that uses the extension's tools."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

from app.contract import graph_tools
from app.contract.facts import FactPosition, FactQuery, Statement, StoredFact, identity
from app.contract.graph_tools import EntityLookup, FactCount
from app.contract.tally import Tally
from app.contract.tools import ArgumentsT, Tool
from app.contract.wings import Access
from app.hub.lanes import Work
from app.hub.readers.stock.facts import MayServe
from app.hub.session import Session
from app.models.envelope import NoticeCode

ReplyT = TypeVar("ReplyT", bound=graph_tools.GraphReply)


@dataclass(frozen=True)
class Stretch:
    """Which part of a query's facts to read."""

    after: FactPosition | None
    skip: int
    wanted: int  # a guess at how many will be taken


class GraphReader(Protocol):
    """Each method answers as if the facts that the caller may not see did not exist. The extension
    knows those from `access`, and the stock reader asks `may_serve`."""

    def facts(
        self, query: FactQuery, stretch: Stretch, may_serve: MayServe
    ) -> AsyncIterator[StoredFact]:
        """In the order of `query.position`, with copies folded."""

    async def look_up_entity(
        self, entity: str, access: Access, may_serve: MayServe
    ) -> EntityLookup: ...

    async def named_in(self, text: str, access: Access, may_serve: MayServe) -> list[StoredFact]:
        """A few current facts about the entities that the text names."""

    async def holds(
        self, items: Sequence[Statement], access: Access, may_serve: MayServe
    ) -> list[bool]: ...

    async def count(self, asked: FactCount, may_serve: MayServe) -> Tally: ...


@dataclass
class ExtendedGraph:
    _session: Session

    async def facts(
        self, query: FactQuery, stretch: Stretch, may_serve: MayServe
    ) -> AsyncIterator[StoredFact]:
        limit = min(stretch.wanted, graph_tools.MAX_FACTS_PER_CALL)
        asked = graph_tools.Facts(query=query, after=stretch.after, skip=stretch.skip, limit=limit)
        while True:
            page = await self._call(graph_tools.FACTS, asked)
            for fact in filter(may_serve, page.facts):
                yield fact
            if not page.more:
                return
            asked.after, asked.skip = query.position(page.facts[-1]), 0

    async def look_up_entity(
        self, entity: str, access: Access, may_serve: MayServe
    ) -> EntityLookup:
        return await self._call(graph_tools.ENTITY, graph_tools.Text(text=entity, access=access))

    async def named_in(self, text: str, access: Access, may_serve: MayServe) -> list[StoredFact]:
        asked = graph_tools.Text(text=text, access=access)
        return (await self._call(graph_tools.NAMED, asked)).facts

    async def holds(
        self, items: Sequence[Statement], access: Access, may_serve: MayServe
    ) -> list[bool]:
        asked = graph_tools.Identities(identities=list(map(identity, items)), access=access)
        return (await self._call(graph_tools.HELD, asked)).held

    async def count(self, asked: FactCount, may_serve: MayServe) -> Tally:
        return (await self._call(graph_tools.COUNT, asked)).tally

    async def _call(self, tool: Tool[ArgumentsT, ReplyT], asked: ArgumentsT) -> ReplyT:
        reply = await self._session.call_extension(tool, Work.GRAPH, lambda: asked)
        if reply.wings_unknown:
            self._session.caveats.degrade(
                NoticeCode.NOT_EXHAUSTIVE,
                "The hub is still reading which wing each drawer is in. Your wings are limited, so "
                "some facts are left out until it has finished. Try again shortly.",
            )
        return reply
