"""A page of facts with their evidence, for the entity and temporal modes."""

from datetime import UTC, datetime
from unicodedata import normalize

from pydantic import TypeAdapter

from app.hub.palace import Palace
from app.hub.records import FactKey, StoredDrawer, StoredFact, file_name
from app.models.dates import Period, fact_state
from app.models.envelope import Evidence, Fact, NoticeCode
from app.models.errors import quote
from app.models.requests import EntityRequest, TemporalRequest
from app.modes.answer import Answer, Delivery, Pager
from app.modes.names import suggesting

DEFAULT_LIMIT = 100
_KEY = TypeAdapter(FactKey)


async def page_of_facts(
    request: EntityRequest | TemporalRequest,
    palace: Palace,
    delivery: Delivery,
    period: Period,
    *,
    direction: str = "both",
    offset: int = 0,
) -> Answer:
    limit = request.limit or DEFAULT_LIMIT
    pager = Pager[StoredFact, FactKey](request, _KEY, lambda fact: fact.key, limit, offset)

    async def about(entity: str | None) -> list[StoredFact]:
        stream = palace.facts(entity, direction, period, pager.after, pager.wanted)
        return await pager.take(stream, palace)

    facts = await about(request.entity)
    if request.entity and not facts and (stored := await _respelled(request.entity, palace)):
        facts = await about(stored)
    sources = await palace.fetch(fact.source_drawer_id for fact in facts if fact.source_drawer_id)
    evidence = {
        drawer_id: _as_evidence(drawer, palace, delivery)
        for drawer_id, drawer in sources.items()
        if drawer
    }
    now = datetime.now(UTC)
    return pager.answer(
        [_present(fact, evidence.get(fact.source_drawer_id or ""), now) for fact in facts]
    )


def _present(fact: StoredFact, evidence: Evidence | None, now: datetime) -> Fact:
    return Fact(
        subject=fact.subject,
        predicate=fact.predicate,
        object=fact.object,
        valid_from=fact.valid_from or None,
        valid_to=fact.valid_to or None,
        state=fact_state(fact.valid_from, fact.valid_to, now),
        confidence=fact.confidence,
        source_file=file_name(fact.source_file),
        copies=fact.copies,
        evidence=evidence,
    )


def _as_evidence(stored: StoredDrawer, palace: Palace, delivery: Delivery) -> Evidence:
    drawer = stored.present(palace.zone)
    return Evidence(
        ref=drawer.ref,
        text=drawer.text if delivery.evidence_text else None,
        sha256=drawer.sha256,
        copies=drawer.copies,
        source=drawer.source,
    )


async def _respelled(entity: str, palace: Palace) -> str | None:
    """The name in the other Unicode form, if only that is known. Notes an entity that is not."""
    lookup = await palace.look_up_entity(entity)
    if lookup.known:
        return None
    for spelling in {normalize("NFC", entity), normalize("NFD", entity)} - {entity}:
        if (await palace.look_up_entity(spelling)).known:
            return spelling
    palace.caveats.note(
        NoticeCode.UNKNOWN_ENTITY,
        f"There is no entity {quote(entity)}.{suggesting(lookup.similar)}",
    )
    return None
