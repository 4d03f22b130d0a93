"""Reads of the knowledge graph, through the extension's tools or the core's.

Each answers as if the facts that the caller may not see did not exist. The extension knows those
from the `access` in its arguments, and only the stock reader needs `may_serve`.
"""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from app.contract import graph_tools
from app.contract.facts import StoredFact
from app.contract.graph_tools import EntityLookup, FactCount, Facts, Keys, Text
from app.contract.tally import Tally
from app.contract.tools import ArgumentsT, ReplyT, Tool
from app.hub.lanes import Work
from app.hub.readers.stock.facts import MayServe
from app.hub.readers.stock.graph import StockGraph
from app.hub.session import Session


@dataclass
class ExtendedGraph:
    _session: Session

    async def facts(self, asked: Facts, may_serve: MayServe) -> AsyncIterator[StoredFact]:
        """In the order of `FactQuery.position`, with copies folded, and beyond `limit` if asked."""
        while True:
            page = await self._call(graph_tools.FACTS, asked)
            for fact in filter(may_serve, page.facts):
                yield fact
            if not page.more:
                return
            asked.after, asked.skip = asked.query.position(page.facts[-1]), 0

    async def look_up_entity(self, asked: Text, may_serve: MayServe) -> EntityLookup:
        return await self._call(graph_tools.ENTITY, asked)

    async def named_in(self, asked: Text, may_serve: MayServe) -> list[StoredFact]:
        return (await self._call(graph_tools.NAMED, asked)).facts

    async def holds(self, asked: Keys, may_serve: MayServe) -> list[bool]:
        return (await self._call(graph_tools.HELD, asked)).held

    async def count(self, asked: FactCount, may_serve: MayServe) -> Tally:
        return await self._call(graph_tools.COUNT, asked)

    async def _call(self, tool: Tool[ArgumentsT, ReplyT], asked: ArgumentsT) -> ReplyT:
        return await self._session.call_extension(tool, Work.GRAPH, lambda: asked)


GraphReader = ExtendedGraph | StockGraph
