"""A page of facts with their evidence, for the entity and temporal modes."""

from collections.abc import AsyncIterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import NamedTuple
from unicodedata import normalize

from pydantic import TypeAdapter

from app.contract.facts import FactKey, FactQuery, StoredFact, entity_id
from app.contract.graph_tools import MAX_FACTS_PER_CALL
from app.models.envelope import NoticeCode
from app.models.errors import quote
from app.models.requests import PagedRequest
from app.modes.mode import Answer, Context
from app.modes.names import suggesting
from app.modes.paging import Pager
from app.modes.present import present_evidence, present_fact

DEFAULT_LIMIT = 100
MAX_ENTITIES_FOLLOWED = 500  # at each hop

Position = tuple[int, FactKey]  # the last fact's hops and key
_POSITION = TypeAdapter(Position)


class _Reached(NamedTuple):
    hops: int
    fact: StoredFact


async def page_of_facts(
    request: PagedRequest,
    context: Context,
    query: FactQuery,
    limit: int,
    *,
    offset: int = 0,
    depth: int | None = None,
) -> Answer:
    pager = Pager[_Reached, Position](
        request, _POSITION, lambda reached: (reached.hops, reached.fact.key), limit, offset
    )

    async def take(query: FactQuery) -> list[_Reached]:
        stream = _nearest_first(context, query, depth or 1, pager.after, pager.wanted)
        return await pager.take(stream, context.caveats)

    page = await take(query)
    if query.entities and not page and (stored := await _respelled(query.entities[0], context)):
        page = await take(replace(query, entities=(stored,)))
    sources = await context.palace.fetch(filter(None, (fact.source_drawer_id for _, fact in page)))
    with_text, now = context.delivery.evidence_text, datetime.now(UTC)
    evidence = {
        drawer_id: present_evidence(drawer, context.zone, with_text=with_text)
        for drawer_id, drawer in sources.items()
        if drawer
    }
    return pager.answer(
        [
            present_fact(fact, evidence.get(fact.source_drawer_id or ""), depth and hops, now)
            for hops, fact in page
        ]
    )


async def _nearest_first(
    context: Context, query: FactQuery, depth: int, after: Position | None, wanted: int
) -> AsyncIterator[_Reached]:
    """The facts about the entity, then those about the entities that they name, and so on."""
    visited = set(query.entity_ids)
    seen: set[FactKey] = set()
    # Each hop but the last is read from its start, to learn where the next one leads.
    for hops in range(1, depth):
        neighbours: dict[str, str] = {}
        async for fact in context.palace.graph.facts(query, None, MAX_FACTS_PER_CALL):
            if fact.key not in seen and (after is None or (hops, fact.key) > after):
                yield _Reached(hops, fact)
            seen.add(fact.key)
            neighbours |= {entity_id(name): name for name in (fact.subject, fact.object)}
        if not (new := [name for entity, name in neighbours.items() if entity not in visited]):
            return
        if len(new) > MAX_ENTITIES_FOLLOWED:
            context.caveats.may_miss(
                NoticeCode.TRUNCATED,
                f"Only {MAX_ENTITIES_FOLLOWED} of the {len(new)} entities at hop {hops} were "
                "followed. Narrow by direction or as_of, or ask about one of them.",
            )
        query = replace(query, entities=tuple(new[:MAX_ENTITIES_FOLLOWED]))
        visited |= query.entity_ids
    start = after[1] if after and after[0] == depth else None
    async for fact in context.palace.graph.facts(query, start, wanted):
        if fact.key not in seen:
            yield _Reached(depth, fact)


async def _respelled(entity: str, context: Context) -> str | None:
    """The name in the other Unicode form, if only that is known. Notes an entity that is not."""
    lookup = await context.palace.graph.look_up_entity(entity)
    if lookup.known:
        return None
    for spelling in {normalize("NFC", entity), normalize("NFD", entity)} - {entity}:
        if (await context.palace.graph.look_up_entity(spelling)).known:
            return spelling
    context.caveats.note(
        NoticeCode.UNKNOWN_ENTITY,
        f"There is no entity {quote(entity)}.{suggesting(lookup.similar)}",
    )
    return None
