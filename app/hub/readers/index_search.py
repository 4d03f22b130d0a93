"""Search by meaning, ranked by the extension's index or, while that is away, by the core."""

from app.contract import search_tools
from app.contract.records import Hit
from app.contract.scope import Scope
from app.contract.search_tools import short_hash
from app.contract.tools import NoIndex
from app.hub.failures import SEE_LOG
from app.hub.lanes import Work
from app.hub.readers.interface import (
    DEFAULT_MAX_DISTANCE,
    Best,
    MayServe,
    SearchQuery,
)
from app.hub.readers.notices import note_unknown
from app.hub.readers.stock.reader import StockReader
from app.hub.session import SEARCHING_SHARE, Session
from app.models.envelope import NoticeCode

DRAWERS_PER_CALL = 200

_WHY_THE_CORE_RANKS = {
    NoIndex.BUILDING: "The search index is still being built.",
    NoIndex.MEMORY_LIMIT: "The search index does not fit in the hub's --index-memory-mb.",
    NoIndex.FAILED: f"The search index has failed, and will be built again. {SEE_LOG}",
}


class IndexSearch:
    def __init__(self, session: Session, stock: StockReader) -> None:
        self._session = session
        self._call = session.call_extension
        self._stock = stock

    async def search(self, query: SearchQuery, scope: Scope, may_serve: MayServe) -> Best:
        if query.by_core:
            return await self._stock.search(query, scope, may_serve)
        hits: list[Hit] = []
        seen = list(query.without)

        def next_hits() -> search_tools.Search:
            refused = len(seen) - len(query.without) - len(hits)
            return search_tools.Search(
                query=query.text,
                scope=scope,
                max_distance=DEFAULT_MAX_DISTANCE
                if query.max_distance is None
                else query.max_distance,
                prefer_recent=query.prefer_recent,
                without=seen,
                limit=min(query.limit - len(hits) + 1 + refused, DRAWERS_PER_CALL),
                seconds=self._session.seconds_to_search(),
            )

        while True:
            ranking = await self._call(search_tools.SEARCH, Work.SEARCH, next_hits)
            if ranking.no_index:
                why = _WHY_THE_CORE_RANKS[ranking.no_index]
                return await self._stock.search(query, scope, may_serve, why=why)
            self._note_reductions(ranking, scope)
            seen += [short_hash(hit.drawer.content) for hit in ranking.hits]
            hits += [hit for hit in ranking.hits if may_serve(hit.drawer)]
            if len(hits) > query.limit or not ranking.more:
                return Best(hits[: query.limit], more=len(hits) > query.limit)
            if self._session.budget.seconds_left(SEARCHING_SHARE) < 0:
                self._session.ran_out_of_time()
                return Best(hits, more=True)

    def _note_reductions(self, ranking: search_tools.Ranking, scope: Scope) -> None:
        caveats = self._session.caveats
        note_unknown(caveats, scope, ranking.unknown)
        if not ranking.query_embedded:
            caveats.degrade(
                NoticeCode.EMBEDDER_UNAVAILABLE,
                f"The hub's embedder is down or too slow, so these are matches by words. {SEE_LOG}",
            )
        elif ranking.without_vector:
            caveats.may_miss(
                NoticeCode.HUB_BUSY,
                "A write is running, and the drawers that it has just stored were matched by their "
                "words alone.",
            )
