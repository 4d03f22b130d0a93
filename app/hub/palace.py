"""One request's view of the palace, the same for every hub.

This is the only way for a mode to reach a drawer or a fact, and the one place where withholding
is applied: what a mode pages and writes cursors for has already passed it.
"""

import time
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from app.hub import extended
from app.hub.records import (
    REGISTRY_ROOM,
    About,
    EntityLookup,
    FactKey,
    Filing,
    Match,
    Outline,
    Rank,
    Ranking,
    Scope,
    StoredDrawer,
    StoredFact,
    entity_id,
)
from app.hub.session import Session
from app.hub.stock import drawers as stock_drawers
from app.hub.stock import facts as stock_facts
from app.hub.stock import listing as stock_listing
from app.hub.stock import search as stock_search
from app.hub.stock.names import require_filterable
from app.hub.tools import ReadTool
from app.hub.withholding import Withholding
from app.matching.needle import Needle
from app.models.dates import Period, Window, Zone

Taxonomy = dict[str, dict[str, int]]  # wing, room, stored rows
REMEMBER_NAMES_S = 60


class _TaxonomyReply(BaseModel):
    taxonomy: Taxonomy


@dataclass
class RememberedNames:
    """Counting a large palace is slow, and most requests only need to know that a wing exists."""

    taxonomy: Taxonomy = field(default_factory=dict)
    expires: float = 0


class Palace:
    def __init__(
        self, session: Session, withholding: Withholding, names: RememberedNames, zone: Zone
    ) -> None:
        self.zone = zone
        self.caveats = session.caveats
        self.budget = session.budget
        self.capabilities = session.capabilities
        self._session = session
        self._withholding = withholding
        self._names = names

    def remembered_taxonomy(self) -> Taxonomy:
        return self._names.taxonomy if time.monotonic() < self._names.expires else {}

    async def taxonomy(self) -> Taxonomy:
        reply = await self._session.call(ReadTool.GET_TAXONOMY, _TaxonomyReply)
        hides = self._withholding.hides
        shown = {
            wing: {
                room: n for room, n in rooms.items() if room != REGISTRY_ROOM and not hides(room)
            }
            for wing, rooms in reply.taxonomy.items()
            if not hides(wing)
        }
        self._names.taxonomy = {wing: rooms for wing, rooms in shown.items() if rooms}
        self._names.expires = time.monotonic() + REMEMBER_NAMES_S
        return self._names.taxonomy

    async def fetch(self, ids: Iterable[str]) -> dict[str, StoredDrawer | None]:
        """Whole drawers by id. A withheld one maps to None; one that does not exist is absent."""
        found = await stock_drawers.fetch(self._session, ids)
        return {
            asked: drawer if self._may_serve(drawer) else None
            for asked, drawer in found.items()
            if not drawer.is_bookkeeping
        }

    async def search(
        self, wing: str | None, room: str | None, window: Window, limit: int, **options: Any
    ) -> Ranking:
        """The hub's ranking. A hit that may not be served keeps its place, without a drawer."""
        require_filterable(wing, room, liftable=False)
        options |= {"wing": wing, "room": room, "limit": limit}
        if self.capabilities.has(ReadTool.SEARCH_WHOLE):
            ranking = await extended.search(self._session, window, **options)
        else:
            ranking = await stock_search.rank(self._session, window, **options)
            await stock_search.trace(self._session, ranking.results)
        for hit in ranking.results:
            servable = hit.drawer if hit.drawer and self._may_serve(hit.drawer) else None
            hit.drawer = servable.original_within(window) if servable else None
        return ranking

    async def source_paths(self, wing: str | None, room: str | None, query: str) -> list[str]:
        """The stored path of each of the hub's best hits: for a filter, never to be shown."""
        require_filterable(wing, room, liftable=False)
        ranking = await stock_search.rank(
            self._session, Window(), stock_search.MAX_HITS, query=query, wing=wing, room=room
        )
        return [hit.source_path for hit in ranking.results]

    async def find(
        self, needle: Needle, scope: Scope, after: Rank | None, wanted: int
    ) -> AsyncIterator[Match]:
        """Drawers that hold the needle, best first."""
        if self.capabilities.has(ReadTool.FIND):
            matches = extended.find(self._session, needle, scope, after, wanted)
        else:
            matches = stock_search.find(self._session, needle, scope, after)
        async for match in matches:
            if self._may_list(match.drawer, scope):
                yield match

    async def newest(
        self, scope: Scope, after: Filing | None, wanted: int
    ) -> AsyncIterator[StoredDrawer]:
        source = extended if self.capabilities.has(ReadTool.NEWEST) else stock_listing
        async for drawer in source.newest(self._session, scope, after, wanted):
            if self._may_list(drawer, scope):
                yield drawer

    async def outline(
        self, wing: str | None, first_prefixes: tuple[str, ...], wanted: int
    ) -> Outline:
        """A wing's rooms but for its diary, with preference for those whose names start so."""
        if self.capabilities.has(ReadTool.OUTLINE):
            return await extended.outline(self._session, wing, first_prefixes, wanted)
        taxonomy = self.remembered_taxonomy() or await self.taxonomy()
        rooms = {room for name, rooms in taxonomy.items() if wing in (None, name) for room in rooms}
        first_rooms = (room for room in rooms if room.lower().startswith(first_prefixes))
        return await stock_listing.outline(self._session, wing, sorted(first_rooms, reverse=True))

    async def facts(
        self, entity: str | None, direction: str, period: Period, after: FactKey | None, wanted: int
    ) -> AsyncIterator[StoredFact]:
        """Facts valid at some time in the period, oldest first."""
        if self.capabilities.has(ReadTool.FACTS):
            found = extended.facts(self._session, entity, direction, period, after, wanted)
        else:
            found = stock_facts.facts(self._session, entity, period, after)
        async for fact in found:
            side = {"outgoing": fact.subject, "incoming": fact.object}.get(direction)
            if (
                (after is None or fact.key > after)
                and (side is None or entity_id(side) == entity_id(entity or ""))
                and period.overlaps(fact.valid_from, fact.valid_to)
                and not self._withholding.hides_fact(fact)
            ):
                yield fact

    async def look_up_entity(self, entity: str) -> EntityLookup:
        if self.capabilities.has(ReadTool.ENTITIES):
            found = await self._session.call(ReadTool.ENTITIES, EntityLookup, entity=entity)
        else:
            found = await stock_facts.look_up_entity(self._session, entity)
        hides = self._withholding.hides
        return EntityLookup(
            known=found.known and not hides(entity),
            similar=[name for name in dict.fromkeys(found.similar) if not hides(name)],
        )

    async def extension(self) -> About | None:
        if not self.capabilities.has(ReadTool.ABOUT):
            return None
        return await self._session.call(ReadTool.ABOUT, About)

    def _may_serve(self, drawer: StoredDrawer) -> bool:
        return not drawer.is_bookkeeping and not self._withholding.hides_drawer(drawer)

    def _may_list(self, drawer: StoredDrawer, scope: Scope) -> bool:
        """Of a diary entry's copies, only the earliest is listed."""
        return drawer.original_within(scope.window) is drawer and self._may_serve(drawer)
