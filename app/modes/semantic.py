"""Drawers by meaning."""

import heapq
from itertools import islice
from pathlib import PureWindowsPath

from app.hub.palace import Palace
from app.hub.records import Hit, Ranking, Scope
from app.hub.session import together
from app.models.envelope import Caveats, Drawer, NoticeCode
from app.models.errors import quote
from app.models.requests import MAX_RESULTS, SemanticRequest
from app.modes.answer import Answer, Delivery
from app.modes.names import scope_of

MAX_FILES_OF_ONE_NAME = 5


async def semantic(request: SemanticRequest, palace: Palace, delivery: Delivery) -> Answer:
    scope = await scope_of(request, palace)
    if scope is None:
        return Answer([])
    searches = [
        (wing, path)
        for wing in scope.wings or (None,)
        for path in await _stored_paths(request, palace, wing, scope.room)
    ]
    rankings = await together(_best(request, palace, scope, *search) for search in searches)
    # Takes the best-scored head each time, so each ranking keeps the hub's own order.
    merged = heapq.merge(*rankings, key=lambda drawer: drawer.score or 0, reverse=True)
    return Answer(list(islice(merged, request.limit)))


async def _best(
    request: SemanticRequest, palace: Palace, scope: Scope, wing: str | None, path: str | None
) -> list[Drawer]:
    """The hub's ranking depends on the limit, so ask for just that, and for more only if chunks,
    copies or withheld drawers left it short."""
    best: dict[str, Drawer] = {}
    asked = request.limit
    while True:
        ranking = await palace.search(
            wing,
            scope.room,
            scope.window,
            asked,
            query=request.query,
            source_file=path,
            max_distance=request.max_distance,
        )
        _note_reductions(ranking, palace.caveats)
        for hit in ranking.results:
            if hit.drawer and hit.drawer.drawer_id not in best:
                best[hit.drawer.drawer_id] = _scored(hit.drawer.present(palace.zone), hit)
        hub_has_more = len(ranking.results) >= asked or ranking.date_filter_pool_truncated
        if len(best) >= request.limit or not hub_has_more:
            return list(best.values())
        if asked == MAX_RESULTS or palace.budget.seconds_left(share=0.5) < 0:
            palace.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE,
                "The hub's best candidates did not fill the limit, and it looks no further. "
                "Narrow by wing or room, or widen the dates.",
            )
            return list(best.values())
        asked = min(asked * 4, MAX_RESULTS)


async def _stored_paths(
    request: SemanticRequest, palace: Palace, wing: str | None, room: str | None
) -> list[str | None]:
    """Callers know a file's name or its path in a project, but the hub filters by the whole
    stored path."""
    name = request.source_file
    # The Windows flavour knows both separators.
    if name is None or PureWindowsPath(name).anchor:
        return [name]
    seen = await palace.source_paths(wing, room, request.query)
    tail = PureWindowsPath(name).parts
    ending_so = (path for path in seen if PureWindowsPath(path).parts[-len(tail) :] == tail)
    paths = list(dict.fromkeys([name, *filter(None, ending_so)]))
    if len(seen) >= MAX_RESULTS or len(paths) > MAX_FILES_OF_ONE_NAME:
        palace.caveats.may_miss(
            NoticeCode.NOT_EXHAUSTIVE,
            f"Files named {quote(name)} were looked for among the hub's best hits only. Give "
            "source_file as the whole path that it was mined from to be sure.",
        )
    return [*paths[:MAX_FILES_OF_ONE_NAME]]


def _scored(drawer: Drawer, hit: Hit) -> Drawer:
    drawer.score = None if hit.similarity is None else min(max(hit.similarity, 0.0), 1.0)
    drawer.distance = hit.distance
    return drawer


def _note_reductions(ranking: Ranking, caveats: Caveats) -> None:
    if ranking.query_sanitized:
        used = str(ranking.sanitizer.get("clean_query", ""))
        caveats.note(
            NoticeCode.QUERY_SHORTENED,
            f"The hub shortens queries over 200 characters. It searched for {quote(used)}.",
        )
    if ranking.vector_disabled:
        caveats.degraded = True
        caveats.may_miss(
            NoticeCode.VECTOR_SEARCH_DISABLED,
            "The hub's vector index is out of step, so these are keyword matches. Run "
            "`mempalace repair` on the primary.",
        )
