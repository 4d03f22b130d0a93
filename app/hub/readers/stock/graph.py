"""Reads of the knowledge graph on a stock hub, worked out here from the facts that it lists."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from app.contract.facts import (
    FactKey,
    FactPosition,
    FactQuery,
    StoredFact,
    Times,
    entity_id,
    identity,
)
from app.contract.graph_tools import EntityLookup, FactCount, Facts, Keys, Text
from app.contract.tally import Tally
from app.hub.readers.stock import facts
from app.hub.readers.stock.facts import MayServe
from app.hub.session import USE_EXTENSION, Session
from app.models.envelope import NoticeCode

MAX_ENTITIES_FOLLOWED = 500  # at each hop


@dataclass
class StockGraph:
    """The core's tools give no fact its source, so a caller with limits gets all facts or none."""

    _session: Session

    async def facts(self, asked: Facts, may_serve: MayServe) -> AsyncIterator[StoredFact]:
        query, after, skip = asked.query, asked.after, asked.skip
        if query.evidence:
            self._session.caveats.may_miss(
                NoticeCode.UNSUPPORTED_BY_HUB,
                f"This hub does not say which drawer a fact came from. {USE_EXTENSION}",
            )
            return
        if query.is_in_key_order:
            found = self._nearest_first(query, after, may_serve)
        else:
            found = self._sorted(query, may_serve)
        async for fact in found:
            if (after is None or query.position(fact) > after) and (skip := skip - 1) < 0:
                yield fact

    async def look_up_entity(self, asked: Text, may_serve: MayServe) -> EntityLookup:
        if asked.access.hides_unsourced_facts:
            return EntityLookup(known=False)
        return await facts.look_up_entity(self._session, asked.text, may_serve)

    async def named_in(self, asked: Text, may_serve: MayServe) -> list[StoredFact]:
        if asked.access.hides_unsourced_facts:
            return []
        about = await facts.about_likely_names(self._session, asked.text)
        if not (found := list(filter(may_serve, about))):
            return []
        from app.hub.readers.stock import summaries  # NumPy takes 12 MB, so only now

        return summaries.named_in(found, asked.text, self._session.zone)

    async def holds(self, asked: Keys, may_serve: MayServe) -> list[bool]:
        subjects = tuple(dict.fromkeys(key[1] for key in asked.keys))
        query = FactQuery(subjects, "outgoing", access=asked.access)
        stored = {identity(fact.key) async for fact in self._admitted(query, None, may_serve)}
        return [identity(key) in stored for key in asked.keys]

    async def count(self, asked: FactCount, may_serve: MayServe) -> Tally:
        every = self._admitted(FactQuery(access=asked.access), None, may_serve)
        from app.hub.readers.stock import summaries  # NumPy takes 12 MB, so only now

        return summaries.count([fact async for fact in every], asked, self._session.zone)

    async def _sorted(self, query: FactQuery, may_serve: MayServe) -> AsyncIterator[StoredFact]:
        found = [fact async for fact in self._admitted(query, None, may_serve)]
        for fact in sorted(found, key=query.position):
            yield fact

    async def _nearest_first(
        self, query: FactQuery, after: FactPosition | None, may_serve: MayServe
    ) -> AsyncIterator[StoredFact]:
        """The facts about the entity, then those about the entities that they name, and so on."""
        visited, seen = set(query.entity_ids), set[FactKey]()
        for hops in range(1, query.depth + 1):
            # Each hop but the last is read from its start, to learn where the next one leads.
            start = after[1] if after and after[0] == hops == query.depth else None
            neighbours: dict[str, str] = {}
            async for fact in self._admitted(query, start, may_serve):
                if fact.key not in seen:
                    seen.add(fact.key)
                    neighbours |= {entity_id(name): name for name in (fact.subject, fact.object)}
                    fact.hops = hops
                    yield fact
            new = [name for entity, name in neighbours.items() if entity not in visited]
            if not new or hops == query.depth:
                return
            if len(new) > MAX_ENTITIES_FOLLOWED:
                self._session.caveats.may_miss(
                    NoticeCode.TRUNCATED,
                    f"Only {MAX_ENTITIES_FOLLOWED} of the {len(new)} entities at hop {hops} were "
                    "followed. Narrow by direction or as_of, or ask about one of them.",
                )
            query = replace(query, entities=tuple(new[:MAX_ENTITIES_FOLLOWED]))
            visited |= query.entity_ids

    async def _admitted(
        self, query: FactQuery, start: FactKey | None, may_serve: MayServe
    ) -> AsyncIterator[StoredFact]:
        if query.access.hides_unsourced_facts:
            return
        async for fact in facts.facts(self._session, query, start):
            in_time = query.in_time(Times.of(fact.valid_from, fact.valid_to))
            if in_time and _is_about(fact, query) and may_serve(fact):
                yield fact


def _is_about(fact: StoredFact, query: FactQuery) -> bool:
    return (
        not query.entities
        or (query.direction != "incoming" and entity_id(fact.subject) in query.entity_ids)
        or (query.direction != "outgoing" and entity_id(fact.object) in query.entity_ids)
    )
