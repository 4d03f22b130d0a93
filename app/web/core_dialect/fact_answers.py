"""The core's tools that read the knowledge graph."""

from unicodedata import normalize

from app.models.envelope import NoticeCode
from app.models.results import Fact
from app.modes.count import COUNT
from app.modes.entity import ENTITY
from app.modes.temporal import TEMPORAL
from app.web.core_dialect.asker import (
    ALL,
    Asker,
    Payload,
    has_notice,
    page_size,
    page_start,
    total_shown_by,
    uncapped,
)

MAX_CANDIDATES = 5
LEAST_PARTIAL_NAME_CHARS = 3

_ENTITY, _TIMELINE = uncapped(ENTITY, "limit"), uncapped(TEMPORAL, "limit", "offset")
_ENDS = {"outgoing": "subject", "incoming": "object"}  # the end at which the entity stands
_LISTS = {"current": "active_facts", "past": "historical_facts", "future": "future_facts"}


async def kg_query(asker: Asker, entity: str, as_of: str = "", direction: str = "both") -> Payload:
    """Get all the facts about an entity. direction is outgoing, incoming or both."""
    entity, direction = entity.strip(), direction.strip().lower() or "both"
    asked = {"as_of": as_of, "direction": direction, "limit": ALL}
    found = await asker.serve(_ENTITY, entity=entity, **asked)
    payload: Payload = {"entity": entity, "as_of": as_of or None}
    if has_notice(found, NoticeCode.UNKNOWN_ENTITY) and (names := await _holding(asker, entity)):
        if len(names) == 1:
            found = await asker.serve(_ENTITY, entity=names[0], **asked)
        if found.results:
            payload |= {"entity": names[0], "resolved_from": entity}
        else:
            payload["candidates"] = [{"id": _entity_id(name), "name": name} for name in names]
    payload |= {name: [] for name in (*_LISTS.values(), "facts")}
    for side in _ENDS if direction == "both" else [direction]:
        for fact in found.results:
            if _entity_id(getattr(fact, _ENDS[side])) == _entity_id(payload["entity"]):
                shown = {"direction": side, **_shown(fact), _ENDS[side]: payload["entity"]}
                shown |= {"confidence": fact.confidence, "source_closet": None}
                payload["facts"].append(shown)
                payload[_LISTS["current" if payload["as_of"] else fact.state]].append(shown)
    return payload | {"count": len(payload["facts"])}


async def kg_timeline(asker: Asker, entity: str = "", limit: int = 100, offset: int = 0) -> Payload:
    """List facts, the oldest first, up to 100 at a time."""
    entity, limit, offset = entity.strip(), page_size(limit), page_start(offset)
    page = await asker.serve(_TIMELINE, entity=entity, limit=limit, offset=offset)
    if (total := total_shown_by(page, offset)) is None:
        if entity:
            total = len((await asker.look_up(_ENTITY, entity=entity, limit=ALL)).results)
        else:
            total = await asker.count(COUNT, kind="facts")
    return {
        "entity": entity or "all",
        "timeline": list(map(_shown, page.results)),
        "count": len(page.results),
        "total": total,
        "offset": offset,
        "limit": limit,
    }


async def kg_stats(asker: Asker) -> Payload:
    """Count the graph's entities and facts, and list its predicates."""
    facts: list[Fact] = (await asker.serve(_TIMELINE, limit=ALL)).results
    ended = sum(fact.valid_to is not None for fact in facts)
    return {
        "entities": len({name for fact in facts for name in (fact.subject, fact.object)}),
        "triples": len(facts),
        "current_facts": len(facts) - ended,
        "expired_facts": ended,
        "relationship_types": sorted({fact.predicate for fact in facts}),
    }


async def _holding(asker: Asker, part: str) -> list[str]:
    """Finds the entities whose names contain these words, as `Marta Kowal` contains `Marta`."""
    if len(part) < LEAST_PARTIAL_NAME_CHARS:
        return []
    counted = await asker.look_up(COUNT, kind="facts", group_by="entity", any=[part])
    names = (bucket.key["entity"] or "" for bucket in counted.results)
    holding = [name for name in names if f"_{_entity_id(part)}_" in f"_{_entity_id(name)}_"]
    return holding[:MAX_CANDIDATES]


def _entity_id(name: str) -> str:
    """The core treats names with the same id as one entity."""
    return normalize("NFC", name).lower().replace(" ", "_").replace("'", "")


def _shown(fact: Fact) -> Payload:
    return {
        "subject": fact.subject,
        "predicate": fact.predicate,
        "object": fact.object,
        "valid_from": fact.valid_from,
        "valid_to": fact.valid_to,
        "current": fact.valid_to is None,
    }


TOOLS = (kg_query, kg_timeline, kg_stats)
