"""Facts, from a graph whose timeline has no date range and whose tools drop sources."""

from collections import Counter
from collections.abc import AsyncIterator, Iterable
from typing import Any

from pydantic import BaseModel

from app.hub.records import EntityLookup, FactKey, StoredFact, entity_id
from app.hub.session import USE_EXTENSION, Session
from app.hub.tools import ReadTool
from app.matching.names import similar_entities
from app.models.dates import AFTER_ALL_TIMES, Period
from app.models.envelope import NoticeCode

PAGE = 100


class _Sided(StoredFact):
    direction: str


class _Query(BaseModel):
    entity: str
    facts: list[_Sided]
    candidates: list[dict[str, Any]] = []


class _Timeline(BaseModel):
    timeline: list[StoredFact]
    total: int = 0


async def facts(
    session: Session, entity: str | None, period: Period, after: FactKey | None
) -> AsyncIterator[StoredFact]:
    """In key order, with copies folded. May also give some from outside the period."""
    if entity is not None:
        for fact in _folded(await _about(session, entity)):
            yield fact
        return
    # The hub orders by start alone, so each run with one start is put in order here.
    run: list[StoredFact] = []
    async for fact in _timeline(session, period, after[0] if after else ""):
        if run and fact.valid_from != run[0].valid_from:
            for folded in _folded(run):
                yield folded
            run = []
        run.append(fact)
    for folded in _folded(run):
        yield folded


async def look_up_entity(session: Session, entity: str) -> EntityLookup:
    reply = await session.call(ReadTool.KG_QUERY, _Query, entity=entity)
    substituted = entity_id(reply.entity) != entity_id(entity)
    if reply.facts and not substituted:
        return EntityLookup(known=True)
    partial = [reply.entity] * substituted + [str(found["name"]) for found in reply.candidates]
    # No tool lists entities, so misspellings can only be compared with a sample.
    sample = (await session.call(ReadTool.KG_TIMELINE, _Timeline)).timeline
    names = sorted({name for fact in sample for name in (fact.subject, fact.object)})
    return EntityLookup(known=False, similar=partial + similar_entities(entity, names))


async def _about(session: Session, entity: str) -> list[StoredFact]:
    wanted = entity_id(entity)
    reply = await session.call(ReadTool.KG_QUERY, _Query, entity=entity)
    # 3.11 answers for another entity when only that one's name contains this one.
    if not reply.facts or entity_id(reply.entity) != wanted:
        return []
    # The query echoes the caller's spelling. The timeline has the stored one.
    limit = 1 if session.capabilities.takes(ReadTool.KG_TIMELINE, "limit") else None
    first = (
        await session.call(ReadTool.KG_TIMELINE, _Timeline, entity=entity, limit=limit)
    ).timeline
    names = (name for fact in first for name in (fact.subject, fact.object))
    spelling = next((name for name in names if entity_id(name) == wanted), entity)
    found: list[StoredFact] = []
    for fact in reply.facts:
        if fact.direction == "outgoing":
            fact.subject = spelling
        elif entity_id(fact.subject) == wanted:
            continue  # a fact from an entity to itself is listed in both directions
        else:
            fact.object = spelling
        found.append(fact)
    return found


async def _timeline(session: Session, period: Period, start: str) -> AsyncIterator[StoredFact]:
    page = await session.call(ReadTool.KG_TIMELINE, _Timeline)
    if len(page.timeline) >= PAGE and not session.capabilities.takes(
        ReadTool.KG_TIMELINE, "offset"
    ):
        session.caveats.may_miss(
            NoticeCode.TRUNCATED,
            f"This hub's timeline stops at its oldest {PAGE} facts. Name an entity, or upgrade "
            f"the hub to 3.11. {USE_EXTENSION}",
        )
    offset, total = 0, page.total
    while page.timeline:
        for fact in page.timeline:
            yield fact
        offset += len(page.timeline)
        if offset >= total:
            return
        last = page.timeline[-1]
        # Past the period only facts with no start can still overlap it, and those come last.
        goal = AFTER_ALL_TIMES if period.ends_before(last.valid_from) else start
        if last.key[0] < goal:
            offset = await _first_starting_at(session, goal, offset, total)
        further = session.call(ReadTool.KG_TIMELINE, _Timeline, offset=offset)
        page = await session.if_time_allows(further) or _Timeline(timeline=[])


async def _first_starting_at(session: Session, start: str, low: int, high: int) -> int:
    while low < high:
        middle = (low + high) // 2
        page = await session.call(ReadTool.KG_TIMELINE, _Timeline, offset=middle, limit=1)
        if page.timeline and page.timeline[0].key[0] < start:
            low = middle + 1
        else:
            high = middle
    return low


def _folded(found: Iterable[StoredFact]) -> list[StoredFact]:
    earliest: dict[FactKey, StoredFact] = {}
    copies: Counter[FactKey] = Counter()
    for fact in found:
        earliest.setdefault(fact.key, fact)
        copies[fact.key] += 1
    return [earliest[key].model_copy(update={"copies": copies[key]}) for key in sorted(earliest)]
