"""Drawers by meaning and words together, ranked by our own index."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from app.contract import search_tools
from app.contract.order import recent_first
from app.contract.records import Hit
from app.contract.tools import NoIndex, NoVector
from app.extension.core.embedder import QueryEmbedder, Vector
from app.extension.index.owner import Index
from app.extension.index.ranking import Candidates, WordScores, match_words, rank, shortlist
from app.extension.index.selection import descending, select, unknown_filters, with_equal_text
from app.extension.index.snapshot import Off, Ready
from app.extension.reads.drawers import Drawers

RECENT_AMONG = 100  # how many of the best drawers `prefer_recent` looks at


class _Match(NamedTuple):
    relevance: float
    slot: int  # of the drawer's best row
    distance: float | None


@dataclass
class Search:
    drawers: Drawers
    index: Index
    embedder: QueryEmbedder

    def rank(self, asked: search_tools.Search) -> search_tools.Ranking:
        wait_for_vector = self.embedder.start(asked.query, self.index.loads)
        index = self.index.current()
        if not isinstance(index, Ready):
            return search_tools.Ranking(
                no_index=index.reason if isinstance(index, Off) else NoIndex.BUILDING,
            )
        catalog = index.catalog
        slots = np.flatnonzero(mask := select(catalog, asked.scope))
        candidates = Candidates(slots, catalog["file"].take(slots), catalog["part"].take(slots))
        words = match_words(index.words, asked.query, candidates)
        ranking = search_tools.Ranking(
            unknown=[] if len(slots) else unknown_filters(catalog, asked.scope),
            without_vector=len(slots) - int(np.count_nonzero(index.vectors.has(slots))),
        )
        vector: Vector | None = None
        if isinstance(embedded := wait_for_vector(asked.seconds / 2), NoVector):
            ranking.query_embedded = False
        else:
            vector = embedded
        matches = _best_of_each_text(index, asked, words, vector)
        if asked.prefer_recent:
            matches = recent_first(
                list(islice(matches, max(RECENT_AMONG, asked.limit + 1))),
                lambda match: match.relevance,
                lambda match: catalog["authored"].item(match.slot),
            )
        best = list(islice(matches, asked.limit + 1))
        chosen = {}
        for match in best[: asked.limit]:
            copies = with_equal_text(catalog, mask, catalog["fingerprint"].item(match.slot))
            chosen[catalog.drawer_ids[copies[0]]] = match, len(copies)
        loaded, taken = self.drawers.load(catalog, list(chosen), asked.scope)
        for drawer_id, (match, copy_count) in islice(chosen.items(), taken):
            if drawer := loaded.get(drawer_id):
                drawer.copies, focus = copy_count, catalog["offset"].item(match.slot)
                ranking.hits.append(Hit(drawer=drawer, distance=match.distance, focus=focus))
        ranking.more = len(best) > taken
        return ranking


def _best_of_each_text(
    index: Ready, asked: search_tools.Search, words: WordScores, vector: Vector | None
) -> Iterator[_Match]:
    seen = set(asked.without)
    few = shortlist(index.vectors, words, vector)
    # Thousands of copies of one text can fill the shortlist. Then every row is ranked after all.
    for pool in [words] if few is words else [few, words]:
        slots, scores = pool.candidates.slots, rank(index.vectors, pool, vector)
        distances = 1 - scores.similarity
        passes = scores.relevance > -np.inf
        if asked.max_distance:
            passes &= ~(distances > asked.max_distance)  # an unknown distance passes
        step = 4 * asked.limit + len(seen)
        for relevance, _, slot in descending(
            index.catalog, slots[passes], scores.relevance[passes], step
        ):
            if (text := _short_hash(index, slot)) not in seen:
                seen.add(text)
                distance = float(distances[np.searchsorted(slots, slot)])
                known = None if np.isnan(distance) else round(min(max(distance, 0), 2), 4)
                yield _Match(relevance, slot, known)


def _short_hash(index: Ready, slot: int) -> int:
    return search_tools.shortened(index.catalog["fingerprint"].item(slot))
