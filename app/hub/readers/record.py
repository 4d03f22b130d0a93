"""Counts and samples from the extension's index."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from app.contract import record_tools
from app.contract.record_tools import Counted, Draw, Drawn, Grouping, Topic, Vectors
from app.contract.scope import Scope
from app.contract.tools import Tool
from app.hub.lanes import Work
from app.hub.readers.notices import note_examined
from app.hub.session import Session

ExaminedT = TypeVar("ExaminedT", bound=record_tools.Examined)


@dataclass
class IndexedRecord:
    session: Session

    async def count(self, scope: Scope, topic: Topic, grouping: Grouping) -> Counted:
        return await self._ask(record_tools.COUNT, scope, topic, grouping=grouping)

    async def draw(self, scope: Scope, topic: Topic, draw: Draw) -> Drawn:
        return await self._ask(record_tools.SAMPLE, scope, topic, draw=draw)

    async def vectors(self, ids: Sequence[str]) -> Vectors:
        asked = record_tools.VectorsOf(ids=list(ids))
        return await self.session.call_extension(record_tools.VECTORS, Work.BULK, lambda: asked)

    async def _ask(
        self, tool: Tool[Any, ExaminedT], scope: Scope, topic: Topic, **more: object
    ) -> ExaminedT:
        session = self.session
        known = {"scope": scope, "topic": topic, **more}
        reply = await session.call_extension(
            tool, Work.SCAN, lambda: tool.arguments(**known, seconds=session.seconds_to_search())
        )
        note_examined(session, scope, reply)
        return reply
