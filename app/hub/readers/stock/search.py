"""Search by meaning where the core ranks, with what its hits leave out put back."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import islice

from app.contract.order import recent_first
from app.contract.records import Hit, StoredDrawer
from app.contract.scope import Scope
from app.contract.search_tools import short_hash
from app.hub.failures import HOW_TO_REPAIR
from app.hub.readers.interface import (
    DEFAULT_MAX_DISTANCE,
    Best,
    MayServe,
    Read,
    ReaderFor,
    SearchQuery,
)
from app.hub.readers.notices import note_unknown
from app.hub.readers.stock import filters
from app.hub.readers.stock.hits import MAX_HITS, CoreHit, CoreRanking, Tracer
from app.hub.readers.stock.listing import Lister
from app.hub.session import Session, together
from app.hub.tools import CoreTool
from app.models.envelope import NoticeCode
from app.models.errors import quote

MAX_FILES_OF_ONE_NAME = 5
MAX_ROOMS_ASKED = 12
LEAST_TELLING_DISTANCE = 0.05  # below this, the two measures give the same similarity
MAX_UNRANKED = 20
POOL_FOR_RECENT = 4  # times the limit


@dataclass
class _Result:
    drawer: StoredDrawer
    similarity: float  # of the hit that led to it
    distance: float | None  # None for a drawer that was no hit of its own
    copies: set[str] = field(default_factory=set)


@dataclass
class _List:
    """The outcome of asking the core for one wing and file."""

    results: list[_Result]
    has_more: bool
    may_lack: bool  # the core may have dropped drawers that belong in it


@dataclass
class CoreSearch:
    """One search, which asks the core as often as it takes to fill a page with distinct texts."""

    session: Session
    lister: Lister
    tracer: Tracer
    reader_for: ReaderFor
    query: SearchQuery
    scope: Scope
    may_serve: MayServe
    _met_a_hit: bool = False
    _wings: list[str | None] = field(default_factory=list)  # one call for each

    async def best(self) -> Best:
        query, session = self.query, self.session
        wanted = query.limit * (POOL_FOR_RECENT if query.prefer_recent else 1)
        self._wings = await filters.wings_to_ask(session, self.scope)
        places = [(wing, path) for wing in self._wings for path in await self._stored_paths(wing)]
        lists = await together(self._filled(wing, path, wanted) for wing, path in places)
        # Takes the best-scored head each time, so each list keeps the core's own order.
        merged = heapq.merge(*(one.results for one in lists), key=_similarity, reverse=True)
        results = _each_text_once(merged, session)
        if query.prefer_recent:
            results = list(recent_first(results, _similarity, self._authored))
        if len(results) < query.limit and any(one.may_lack for one in lists):
            session.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE,
                "The hub's best candidates did not fill the limit, and it looks no further. "
                "Narrow by wing or room, or loosen the other filters.",
            )
        is_only_filter = not (self.scope.room or self.scope.window or self.scope.filters_authors)
        if (
            self.scope.source_file
            and "*" not in self.scope.source_file  # a pattern could spell out a withheld name
            and is_only_filter
            and not self._met_a_hit
            and session.caveats.complete
        ):
            note_unknown(session.caveats, self.scope, ["source_file"])
        hits = [
            Hit(drawer=r.drawer.model_copy(update={"copies": len(r.copies)}), distance=r.distance)
            for r in islice(results, query.limit)
        ]
        is_full = len(hits) == query.limit
        return Best(
            hits, is_full and (len(results) > len(hits) or any(one.has_more for one in lists))
        )

    async def _filled(self, wing: str | None, path: str | None, wanted: int) -> _List:
        """The core's order depends on the limit, so it is asked for just that, and for more only if
        chunks, copies, filters or withheld drawers left the list short."""
        asked = min(wanted + len(self.query.without), MAX_HITS)
        results: list[_Result] = []
        while True:
            ranking = await self._ranking(self.scope, wing, path, asked)
            results = _each_text_once([*results, *await self._results(ranking)], self.session)
            is_stitched = any(hit.drawer_index is not None for hit in ranking.results)
            can_grow = ranking.has_more and not ranking.distinct_results_truncated
            if len(results) >= wanted or not can_grow or asked == MAX_HITS or self._is_late():
                break
            asked = min(asked * 4, MAX_HITS)
        if len(results) < wanted and is_stitched:
            results += await self._stitched_in(ranking.results, reach=1)
        results = _each_text_once(results, self.session)
        may_tell = filters.may_tell_of_cut(self.scope, wing)
        may_lack = ranking.has_more or is_stitched
        if len(results) < wanted and may_tell and self._can_list(self.scope, wing, path):
            rest = await self.session.if_time_allows(self._rest_of(self.scope, wing, results))
            if rest is not None:
                return _List(_each_text_once(results + rest, self.session), False, may_lack=False)
            may_lack = True  # the scope holds many more drawers than the core found
        if len(results) < wanted and ranking.has_more and not self.scope.room:
            more = await self._room_by_room(wing, path, wanted)
            results = _each_text_once(results + more, self.session)
        return _List(results, ranking.has_more, may_tell and may_lack)

    def _can_list(self, scope: Scope, wing: str | None, path: str | None) -> bool:
        """Whether a listing may stand in for the hits that the core missed."""
        is_narrow = wing or filters.for_core(scope.room) or filters.window_for_core(scope)
        needs_rank = self.query.by_core or self._limits_distance
        return bool(is_narrow) and path is None and not needs_rank and not self._is_late()

    async def _rest_of(
        self, scope: Scope, wing: str | None, results: list[_Result]
    ) -> list[_Result] | None:
        """The core's index is approximate, and its dates apply after ranking, so it can miss
        drawers even in a small scope. They come last, unranked. None if the scope is too large."""
        page = await self.lister.page(wing, scope.room, filters.window_for_core(scope))
        known = {drawer_id for result in results for drawer_id in result.copies}
        in_scope = (entry for entry in page.drawers if scope.admits(entry, self.session.zone))
        missed = [entry.drawer_id for entry in in_scope if entry.drawer_id not in known]
        if page.total > len(page.drawers) or len(missed) > MAX_UNRANKED + len(self.query.without):
            return None
        drawers = (await self.reader_for(Read.FETCH).fetch(missed)).values()
        return [_Result(one, 0, None, {one.drawer_id}) for one in drawers if self._is_wanted(one)]

    @property
    def _limits_distance(self) -> bool:
        """If so, a drawer whose distance is not known cannot be served."""
        return 0 < (self.query.max_distance or 0) < DEFAULT_MAX_DISTANCE

    async def _ranking(
        self, scope: Scope, wing: str | None, path: str | None, limit: int
    ) -> CoreRanking:
        query, session = self.query, self.session
        can_unite = session.capabilities.takes(CoreTool.SEARCH, "candidate_strategy")

        async def within(max_distance: float | None) -> CoreRanking:
            return await self.tracer.rank(
                scope,
                wing,
                limit,
                self._wings,
                query=query.text,
                source_file=path,
                max_distance=max_distance,
                candidate_strategy="union" if query.unite and can_unite else None,
            )

        ranking = await within(query.max_distance)
        furthest = DEFAULT_MAX_DISTANCE if query.max_distance is None else query.max_distance
        # Only a hit shows whether the palace measures in L2, where every distance is doubled.
        telling = [hit for hit in ranking.results if (hit.distance or 0) > LEAST_TELLING_DISTANCE]
        may_be_l2 = not telling or any(hit.is_l2 for hit in telling)
        if furthest and may_be_l2 and not ranking.has_more:
            ranking = await within(2 * furthest)
        if any(hit.is_l2 for hit in ranking.results):
            for hit in ranking.results:
                hit.distance = hit.distance and round(hit.distance / 2, 4)
        if any((hit.distance or 0) < -LEAST_TELLING_DISTANCE / 10 for hit in ranking.results):
            _turn_cosines_into_distances(ranking.results)
        ranking.results = [
            h for h in ranking.results if not furthest or (h.distance or 0) <= furthest
        ]
        self._met_a_hit |= bool(ranking.results)
        self._note_reductions(ranking)
        return ranking

    async def _results(self, ranking: CoreRanking) -> list[_Result]:
        await self.tracer.trace(ranking.results)
        results = []
        for hit in ranking.results:
            if not self.query.by_core:
                results += await self._stitched_in([hit], reach=0)
            if hit.drawer and self._is_wanted(hit.drawer):
                results.append(await self._with_copies(hit, hit.drawer))
        return results

    async def _stitched_in(self, hits: list[CoreHit], reach: int) -> list[_Result]:
        """When a file matches as a whole, the core swaps a hit's text for the passage around the
        file's best keyword match, and drops the file's other hits. This gives that passage's
        drawers."""
        results: list[_Result] = []
        if self._limits_distance:
            return results
        for hit in hits:
            if hit.drawer is None or (middle := hit.drawer_index) is None or self._is_late():
                continue
            if not self.scope.admits_wing(hit.drawer.wing):
                continue
            ids = await self.reader_for(Read.SIBLINGS).siblings(hit.drawer)
            passage = ids[middle : middle + 1] + ids[max(middle - reach, 0) : middle + reach + 1]
            others = [i for i in dict.fromkeys(passage) if i != hit.drawer.drawer_id]
            results += [
                _Result(drawer, hit.similarity or 0, None, {drawer.drawer_id})
                for drawer in (await self.reader_for(Read.FETCH).fetch(others)).values()
                if drawer.content[:100] in hit.text and self._is_wanted(drawer)
            ]
        return results

    async def _room_by_room(self, wing: str | None, path: str | None, wanted: int) -> list[_Result]:
        """Hundreds of equal texts can fill all that the core looks at, but seldom in every room."""
        taxonomy = await self.reader_for(Read.COUNTS).taxonomy()
        rooms = [
            (count, name, room)
            for name, counts in taxonomy.items()
            if wing in (None, name) and self.scope.admits_wing(name) and filters.for_core(name)
            for room, count in counts.items()
            if filters.for_core(room)
        ]
        results: list[_Result] = []
        for _, name, room in sorted(rooms) if 1 < len(rooms) <= MAX_ROOMS_ASKED else ():
            if not self._is_late():
                scope = replace(self.scope, room=room)
                found = await self._results(await self._ranking(scope, name, path, wanted))
                if len(found) < wanted and self._can_list(scope, name, path):
                    found += await self._rest_of(scope, name, found) or []
                results += found
        return sorted(results, key=_similarity, reverse=True)

    async def _with_copies(self, hit: CoreHit, drawer: StoredDrawer) -> _Result:
        drawer, copies = await self.lister.original_of(drawer, self.scope)
        if hit.drawer_index is None and hit.text == drawer.content:
            folded = (copy for copy in hit.also_in if self.scope.admits_wing(copy.wing))
            copies.update(copy.drawer_id for copy in folded if copy.drawer_id)
        return _Result(drawer, hit.similarity or 0, hit.distance, copies)

    async def _stored_paths(self, wing: str | None) -> list[str | None]:
        """Callers know a file's name or its path in a project, but the core filters by the whole
        stored path."""
        name, scope, session = self.scope.source_file, self.scope, self.session
        if name is None:
            return [None]
        ranking = await self.tracer.rank(
            scope, wing, MAX_HITS, self._wings, query=self.query.text, max_distance=0
        )
        paths = list(dict.fromkeys(hit.source_path for hit in ranking.results))
        self._met_a_hit |= bool(paths)
        is_cut = ranking.has_more and not name.startswith("/")
        if (is_cut and filters.may_tell_of_cut(scope, wing)) or len(paths) > MAX_FILES_OF_ONE_NAME:
            session.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE,
                f"Files named {quote(name)} were looked for among the hub's best hits only. Give "
                "source_file as the whole path that it was mined from to be sure.",
            )
        return [*(paths[:MAX_FILES_OF_ONE_NAME] or [name])]

    def _is_wanted(self, drawer: StoredDrawer) -> bool:
        return (
            self.scope.admits(drawer, self.session.zone)
            and short_hash(drawer.content) not in self.query.without
            and self.may_serve(drawer)
        )

    def _authored(self, result: _Result) -> int:
        return result.drawer.rank("authored", self.session.zone)[1]

    def _is_late(self) -> bool:
        return self.session.budget.seconds_left(share=0.5) < 0

    def _note_reductions(self, ranking: CoreRanking) -> None:
        if ranking.query_sanitized:
            used = str(ranking.sanitizer.get("clean_query", ""))
            self.session.caveats.note(
                NoticeCode.QUERY_SHORTENED,
                f"The hub shortens queries over 200 characters. It searched for {quote(used)}.",
            )
        if ranking.vector_disabled:
            self.session.caveats.degrade(
                NoticeCode.VECTOR_SEARCH_DISABLED,
                "The hub's vector index is out of step, so these are keyword matches. "
                + HOW_TO_REPAIR,
            )


def _turn_cosines_into_distances(hits: list[CoreHit]) -> None:
    """On Milvus Lite 3 the core passes the cosine off as the distance, and so ranks the worst hit
    first. Only a negative one gives that away."""
    for hit in hits:
        if hit.distance is not None:
            hit.similarity, hit.distance = max(hit.distance, 0), round(1 - hit.distance, 4)
    hits.sort(key=lambda hit: -(hit.similarity or 0))


def _similarity(result: _Result) -> float:
    return result.similarity


def _each_text_once(results: Iterable[_Result], session: Session) -> list[_Result]:
    """Each text keeps its best place, and is served as its earliest drawer."""
    by_text: dict[str, _Result] = {}
    for result in results:
        kept = by_text.setdefault(result.drawer.content, result)
        kept.copies |= result.copies
        kept.drawer = min(kept.drawer, result.drawer, key=lambda d: d.rank("filed", session.zone))
        if kept.distance is None:
            kept.distance = result.distance
    return list(by_text.values())
