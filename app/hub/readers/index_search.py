"""Search by meaning, ranked by the extension's index or, while that is away, by the core."""

from datetime import date, datetime, timedelta

from app.contract import search_tools
from app.contract.clocks import Window
from app.contract.records import Hit, StoredDrawer
from app.contract.scope import Scope
from app.contract.search_tools import short_hash
from app.contract.tools import NoIndex, NoVector
from app.hub.failures import HOW_TO_REPAIR, SEE_LOG, WRONG_EMBEDDER
from app.hub.lanes import Work
from app.hub.readers.interface import DEFAULT_MAX_DISTANCE, Best, MayServe, SearchQuery
from app.hub.readers.notices import note_unknown
from app.hub.readers.stock.reader import StockReader
from app.hub.session import SEARCHING_SHARE, Session
from app.matching.date_words import Days, dates_in
from app.matching.question import question_in
from app.models.envelope import NoticeCode

DRAWERS_PER_CALL = 200

_WHY_THE_CORE_RANKS = {
    NoIndex.BUILDING: "The search index is still being built.",
    NoIndex.MEMORY_LIMIT: "The search index does not fit in the hub's --index-memory-mb.",
    NoIndex.FAILED: f"The search index has failed, and will be built again. {SEE_LOG}",
}
_MEANING_IS_LOST = f"{WRONG_EMBEDDER} Until then, only matches by words can be trusted."
_ONE_DAY = timedelta(days=1)


class IndexSearch:
    def __init__(self, session: Session, stock: StockReader) -> None:
        self._session = session
        self._caveats = session.caveats
        self._stock = stock

    async def search(self, query: SearchQuery, scope: Scope, may_serve: MayServe) -> Best:
        session = self._session
        mentions = dates_in(question_in(query.text), datetime.now(session.zone).date())
        hits: list[Hit] = []
        seen, refused = list(query.without), list[int]()
        good, later, facts = set[str](), dict[str, StoredDrawer](), None

        def next_hits() -> search_tools.Search:
            wanted = 0 if query.by_core else query.limit - len(hits) + len(refused)
            return search_tools.Search(
                query=query.text,
                scope=scope,
                max_distance=DEFAULT_MAX_DISTANCE
                if query.max_distance is None
                else query.max_distance,
                prefer_recent=query.prefer_recent,
                dates=[list(map(_window, mention.readings)) for mention in mentions],
                date_words=" ".join(mention.words for mention in mentions),
                with_facts=query.with_facts and facts is None,
                without=seen,
                refused=refused,
                limit=min(wanted, DRAWERS_PER_CALL),
                seconds=session.seconds_to_search(),
            )

        while True:
            ranking = await session.call_extension(search_tools.SEARCH, Work.SEARCH, next_hits)
            if ranking.no_vector is NoVector.EMBEDDER_MISMATCH:
                self._caveats.degrade(NoticeCode.EMBEDDER_MISMATCH, _MEANING_IS_LOST)
            if query.by_core:
                return await self._stock.search(query, scope, may_serve)
            if ranking.no_index:
                why = _WHY_THE_CORE_RANKS[ranking.no_index]
                return await self._stock.search(query, scope, may_serve, why=why)
            facts = ranking.facts if facts is None else facts
            drawers = [*(hit.drawer for hit in ranking.hits), *ranking.further]
            # The index leaves withheld drawers out. If one has slipped through, it may have lifted
            # or displaced others, so the ranking is made again without it.
            if newly_refused := [short_hash(d.content) for d in drawers if not may_serve(d)]:
                refused += newly_refused
            else:
                self._note_how_it_was_ranked(ranking, scope)
                by_id = {drawer.drawer_id: drawer for drawer in drawers}
                later |= {older: by_id[i] for older, i in ranking.later.items() if i in by_id}
                seen += [*ranking.gone, *(short_hash(hit.drawer.content) for hit in ranking.hits)]
                hits += ranking.hits
                good.update(ranking.good)
                if len(hits) >= query.limit or not ranking.more:
                    more = ranking.more or len(hits) > query.limit
                    break
            if more := session.budget.seconds_left(SEARCHING_SHARE) < 0:
                session.ran_out_of_time()
                break
        del hits[query.limit :]
        is_weak = bool(hits) and good.isdisjoint(hit.drawer.drawer_id for hit in hits)
        return Best(hits, more, later=later, is_weak=is_weak, facts=facts)

    def _note_how_it_was_ranked(self, ranking: search_tools.Ranking, scope: Scope) -> None:
        caveats = self._caveats
        note_unknown(caveats, scope, ranking.unknown)
        if ranking.dates_read:
            caveats.note(
                NoticeCode.DATES_READ,
                f"Drawers authored {' or '.join(map(_in_words, ranking.dates_read))} were raised. "
                "To filter, use since and before with clock=authored.",
            )
        if ranking.gone:
            caveats.note(NoticeCode.PALACE_CHANGED, "A match was deleted or moved as it was read.")
        if ranking.no_vector is NoVector.EMBEDDER_UNAVAILABLE:
            caveats.degrade(
                NoticeCode.EMBEDDER_UNAVAILABLE,
                f"The hub's embedder is down or too slow, so these are matches by words. {SEE_LOG}",
            )
        elif ranking.lacks_vectors and ranking.is_being_written:
            caveats.may_miss(
                NoticeCode.HUB_BUSY,
                "A write is running, and the drawers that it has just stored were matched by their "
                "words alone.",
            )
        elif ranking.lacks_vectors:
            caveats.may_miss(
                NoticeCode.VECTOR_SEARCH_DISABLED,
                "Some drawers' vectors cannot be read, so they were matched by their words alone. "
                + HOW_TO_REPAIR,
            )


def _window(days: Days) -> Window:
    return Window(days.first.isoformat(), (days.last + _ONE_DAY).isoformat())


def _in_words(window: Window) -> str:
    last = (date.fromisoformat(str(window.before)) - _ONE_DAY).isoformat()
    return f"on {last}" if window.since == last else f"from {window.since} to {last}"
