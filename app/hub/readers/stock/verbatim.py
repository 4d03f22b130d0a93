"""Drawers that hold a text, from a hub with no exact search: the true matches among its hits."""

from collections.abc import AsyncIterator

from app.contract.ranks import comes_after, in_order
from app.contract.records import Found, Rank, StoredDrawer
from app.contract.scope import Scope
from app.hub.readers.stock import filters
from app.hub.readers.stock.hits import MAX_HITS, CoreHit, Tracer
from app.hub.readers.stock.listing import Lister
from app.hub.session import SEARCHING_SHARE, USE_EXTENSION, Session
from app.hub.tools import CoreTool
from app.matching.needle import Needle
from app.matching.typos import GoesOn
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
        hits = await session.budget.in_thread(
            lambda goes_on: [hit for hit in hits if _may_hold(hit, needle, goes_on)],
            SEARCHING_SHARE,
        )
    await tracer.trace(hits)
    matches: dict[Rank, StoredDrawer] = {}
    drawers = {hit.drawer.drawer_id: hit.drawer for hit in hits if hit.drawer}.values()
    scores = await session.budget.in_thread(
        lambda goes_on: [needle.score(drawer.content, goes_on) for drawer in drawers],
        SEARCHING_SHARE,
    )
    if session.budget.seconds_left(SEARCHING_SHARE) < 0:
        session.ran_out_of_time()
    for drawer, score in zip(drawers, scores, strict=True):
        if score and scope.admits(drawer, session.zone):
            original, copies = await lister.original_of(drawer, scope)
            original.copies = len(copies)
            matches[original.rank(scope.clock, session.zone, score)] = original
    for rank in in_order((r for r in matches if comes_after(r, after, scope.order)), scope.order):
        yield Found(rank, matches[rank])


def _may_hold(hit: CoreHit, needle: Needle, goes_on: GoesOn) -> bool:
    """Whether the hit's text matches, or ends in the first half of a match or begins with the
    second, as a chunk of a longer drawer would."""
    text, wanted = hit.text, needle.exact
    cuts = range(len(wanted) // 2, min(len(wanted), UNSHORTENED_QUERY_CHARS))
    return needle.score(text, goes_on) is not None or any(
        text.endswith(wanted[:cut]) or text.startswith(wanted[-cut:]) for cut in cuts if cut
    )
