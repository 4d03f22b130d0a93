"""Drawers that hold a text, from a hub with no exact search: the true matches among its hits."""

from collections.abc import AsyncIterator

from app.contract.records import Found, Rank, StoredDrawer
from app.contract.scope import Scope
from app.hub.readers.stock import filters
from app.hub.readers.stock.hits import MAX_HITS, CoreHit, Tracer
from app.hub.readers.stock.listing import Lister
from app.hub.session import USE_EXTENSION, Session
from app.hub.tools import CoreTool
from app.matching.needle import Needle
from app.models.envelope import NoticeCode

UNSHORTENED_QUERY_CHARS = 200


async def find(
    session: Session,
    lister: Lister,
    tracer: Tracer,
    needle: Needle,
    scope: Scope,
    after: Rank | None,
) -> AsyncIterator[Found]:
    session.caveats.may_miss(
        NoticeCode.NOT_EXHAUSTIVE,
        f"This hub has no exact search, so only its {MAX_HITS} best candidates were examined. "
        + USE_EXTENSION,
    )
    can_unite = session.capabilities.takes(CoreTool.SEARCH, "candidate_strategy")
    hits: list[CoreHit] = []
    for wing in await filters.wings_to_ask(session, scope):
        ranking = await tracer.rank(
            scope,
            wing,
            MAX_HITS,
            query=needle.exact[:UNSHORTENED_QUERY_CHARS],
            max_distance=0,
            candidate_strategy="union" if can_unite else None,
        )
        hits += ranking.results
    if not session.capabilities.has(CoreTool.GET_DRAWERS):
        # At a call or two for each, tracing them all would outlast the deadline.
        hits = [hit for hit in hits if _may_hold(hit, needle)]
    await tracer.trace(hits)
    matches: dict[Rank, StoredDrawer] = {}
    for drawer in {hit.drawer.drawer_id: hit.drawer for hit in hits if hit.drawer}.values():
        if scope.admits(drawer, session.zone) and (score := needle.score(drawer.content)):
            original, copies = await lister.original_of(drawer, scope)
            original.copies = len(copies)
            matches[original.rank(scope.clock, session.zone, score)] = original
    for rank in sorted((rank for rank in matches if not after or rank < after), reverse=True):
        yield Found(rank, matches[rank])


def _may_hold(hit: CoreHit, needle: Needle) -> bool:
    """Whether the hit's text matches, or ends in the first half of a match or begins with the
    second, as a chunk of a longer drawer would."""
    text, wanted = hit.text, needle.exact
    cuts = range(len(wanted) // 2, min(len(wanted), UNSHORTENED_QUERY_CHARS))
    return needle.score(text) is not None or any(
        text.endswith(wanted[:cut]) or text.startswith(wanted[-cut:]) for cut in cuts if cut
    )
