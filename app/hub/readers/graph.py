"""Reads of the knowledge graph, through the extension's tools or the core's."""

from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Protocol

from app.contract import graph_tools
from app.contract.facts import FactKey, FactQuery, StoredFact
from app.contract.graph_tools import EntityLookup
from app.contract.wings import Access
from app.hub.lanes import Work
from app.hub.readers.stock import facts
from app.hub.session import Session

SPARE = 2  # asked for beyond what is wanted, so that a withheld fact rarely costs a second call


class GraphReader(Protocol):
    def facts(
        self, query: FactQuery, after: FactKey | None, wanted: int
    ) -> AsyncIterator[StoredFact]:
        """In key order, with copies folded. May include some that the query does not admit."""

    async def look_up_entity(self, entity: str, access: Access) -> EntityLookup: ...


@dataclass
class ExtendedGraph:
    _session: Session

    async def facts(
        self, query: FactQuery, after: FactKey | None, wanted: int
    ) -> AsyncIterator[StoredFact]:
        def next_page() -> graph_tools.Facts:
            limit = min(wanted + SPARE, graph_tools.MAX_FACTS_PER_CALL)
            return graph_tools.Facts(query=query, after=after, limit=limit)

        while True:
            page = await self._session.call_extension(graph_tools.FACTS, Work.GRAPH, next_page)
            for fact in page.facts:
                yield fact
            if not page.more:
                return
            after, wanted = page.facts[-1].key, wanted * 4

    async def look_up_entity(self, entity: str, access: Access) -> EntityLookup:
        return await self._session.call_extension(
            graph_tools.ENTITY, Work.GRAPH, lambda: graph_tools.Entity(name=entity, access=access)
        )


@dataclass
class StockGraph:
    _session: Session

    async def facts(
        self, query: FactQuery, after: FactKey | None, wanted: int
    ) -> AsyncIterator[StoredFact]:
        if not query.access.hides_unsourced_facts:  # the core's tools give no fact its source
            async for fact in facts.facts(self._session, query, after):
                if after is None or fact.key > after:
                    yield fact

    async def look_up_entity(self, entity: str, access: Access) -> EntityLookup:
        if access.hides_unsourced_facts:
            return EntityLookup(known=False)
        return await facts.look_up_entity(self._session, entity)
