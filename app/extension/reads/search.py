"""Drawers by meaning and words together, ranked by our own index."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from app.contract import search_tools
from app.contract.order import recent_first
from app.contract.records import Hit
from app.extension.core.embedder import QueryEmbedder, Vector
from app.extension.index.builder import Builder
from app.extension.index.mirror import ChromaMirror
from app.extension.index.ranking import Candidates, WordScores
from app.extension.index.search_index import SearchIndex
from app.extension.index.selection import Mask, descending, select, unknown_filters, with_equal_text
from app.extension.reads.drawers import Drawers

RECENT_AMONG = 100  # how many of the best drawers `prefer_recent` looks at
WAIT_FOR_VECTORS_S = 1
WAIT_FOR_SMALL_INDEX_ROWS = 2_000  # up to here, building takes less time than the core's search


class _Match(NamedTuple):
    relevance: float
    slot: int  # of the drawer's best row
    distance: float | None


@dataclass
class Search:
    drawers: Drawers
    mirror: ChromaMirror
    builder: Builder
    embedder: QueryEmbedder

    def rank(self, asked: search_tools.Search) -> search_tools.Ranking:
        wait_for_vector = self.embedder.start(asked.query)
        self.mirror.catch_up()
        index = self.mirror.index
        if not index.why_not or len(index.catalog.row_ids) <= WAIT_FOR_SMALL_INDEX_ROWS:
            self.builder.wait_until_filled(min(WAIT_FOR_VECTORS_S, asked.seconds / 4))
        with self.mirror.as_it_is():
            if index.why_not:
                return search_tools.Ranking(no_index=index.why_not)
            version, (mask, words) = index.version, _match_words(index, asked)
        vector = wait_for_vector(asked.seconds / 2)  # which may be long, so without the lock
        with self.mirror.as_it_is():
            index = self.mirror.index
            if index.why_not:
                return search_tools.Ranking(no_index=index.why_not)
            if index.version is not version:
                mask, words = _match_words(index, asked)
            ranking, chosen = _choose(index, asked, mask, words, vector)
        loaded, taken = self.drawers.load(list(chosen), asked.scope)
        for drawer_id, drawer in loaded.items():
            drawer.copies, distance, focus = chosen[drawer_id]
            ranking.hits.append(Hit(drawer=drawer, distance=distance, focus=focus))
        ranking.more |= taken < len(chosen)
        return ranking


def _match_words(index: SearchIndex, asked: search_tools.Search) -> tuple[Mask, WordScores]:
    catalog = index.catalog
    slots = np.flatnonzero(mask := select(catalog, asked.scope))
    candidates = Candidates(slots, catalog["file"].take(slots), catalog["part"].take(slots))
    return mask, index.ranker.match_words(asked.query, candidates)


def _choose(
    index: SearchIndex,
    asked: search_tools.Search,
    mask: Mask,
    words: WordScores,
    vector: Vector | None,
) -> tuple[search_tools.Ranking, dict[str, tuple[int, float | None, int]]]:
    """The reply without its hits, and for each of those its copies, distance and focus."""
    catalog = index.catalog
    if not mask.any():
        unknown = unknown_filters(catalog, asked.scope)
        return search_tools.Ranking(unknown=unknown, query_embedded=vector is not None), {}
    matches = _best_of_each_text(index, asked, words, vector)
    if asked.prefer_recent:
        matches = recent_first(
            list(islice(matches, max(RECENT_AMONG, asked.limit + 1))),
            lambda match: match.relevance,
            lambda match: catalog["authored"].item(match.slot),
        )
    best = list(islice(matches, asked.limit + 1))
    chosen = {}
    for _, slot, distance in best[: asked.limit]:
        copies = with_equal_text(catalog, mask, catalog["fingerprint"].item(slot))
        chosen[catalog.drawer_ids[copies[0]]] = len(copies), distance, catalog["offset"].item(slot)
    ranking = search_tools.Ranking(
        more=len(best) > asked.limit,
        query_embedded=vector is not None,
        without_vector=int(np.count_nonzero(mask & catalog["lacks_vector"])),
    )
    return ranking, chosen


def _best_of_each_text(
    index: SearchIndex, asked: search_tools.Search, words: WordScores, vector: Vector | None
) -> Iterator[_Match]:
    catalog, slots = index.catalog, words.candidates.slots
    scores = index.ranker.rank(words, vector)
    distances = 1 - scores.similarity
    passes = scores.relevance > -np.inf
    if asked.max_distance:
        passes &= ~(distances > asked.max_distance)  # so written that an unknown distance passes
    kept, relevances = slots, scores.relevance
    if not passes.all():
        kept, relevances = slots[passes], relevances[passes]
    seen = set(asked.without)
    for relevance, _, slot in descending(catalog, kept, relevances, 4 * asked.limit + len(seen)):
        if (text := search_tools.shortened(catalog["fingerprint"].item(slot))) not in seen:
            seen.add(text)
            distance = float(distances[np.searchsorted(slots, slot)])
            known = None if np.isnan(distance) else round(min(max(distance, 0), 2), 4)
            yield _Match(relevance, slot, known)
