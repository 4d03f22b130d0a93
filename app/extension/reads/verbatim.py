"""Drawers that hold a text: the best match first, and among equal ones the newest."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np

from app.contract import drawer_tools
from app.contract.records import Found, Rank
from app.extension import pace
from app.extension.index.catalog import Catalog
from app.extension.index.selection import Mask, descending, select, without_replays
from app.extension.reads.drawers import Drawers
from app.extension.storage.pieces import Pieces
from app.extension.storage.rows import Numbers
from app.matching.needle import EXACT, Needle

CHANGED_DRAWERS_CHECKED = 200


@dataclass
class Verbatim:
    drawers: Drawers

    def find(self, asked: drawer_tools.Find) -> drawer_tools.Matches:
        pace.allow(asked.seconds)
        needle, scope, after = Needle(asked.query, near=asked.near), asked.scope, asked.after
        catalog = self.drawers.index.catalog()
        mask = without_replays(catalog, select(catalog, scope))
        # A `near` match that is newer may score lower than the cursor, so all are read again.
        left = mask & (catalog[scope.clock] <= after[1]) if after and not needle.near else mask
        numbers, times = catalog["number"][left], catalog[scope.clock][left]
        pieces = Pieces.of(needle, catalog.shortest_chunk)

        def rank_of(drawer_id: str, score: float) -> Rank | None:
            if (slot := catalog.first_slot(drawer_id)) is None or not mask[slot]:
                return None
            return score, catalog[scope.clock].item(slot), drawer_id

        best_possible = after[0] if after else EXACT
        ranks: list[Rank] = []
        best_times: list[int] = []  # of the matches that none can outscore
        out_of_time = False
        for matches, floor in self._scan(needle, pieces, numbers):
            for rank in (rank_of(*match) for match in matches):
                if rank and (after is None or rank < after):
                    ranks.append(rank)
                    if rank[0] == best_possible:
                        best_times.append(rank[1])
            if len(best_times) > asked.limit:
                # Rows are read in the order of storing, which is nearly but not quite that of time.
                newest_unread = times.max(initial=-1, where=numbers < floor)
                if sum(found > newest_unread for found in best_times) > asked.limit:
                    break
            if out_of_time := bool(floor) and not pace.goes_on():
                break

        page = self.drawers.page(catalog, sorted(ranks, reverse=True), asked.limit, scope)
        return drawer_tools.Matches(
            # Scored again, since a drawer may have been edited since it was scanned.
            found=[one for one in page.found if needle.score(one.drawer.content) == one.rank[0]],
            resume_after=page.resume_after,
            unknown=page.unknown,
            out_of_time=out_of_time,
            last_change=int(catalog["modified"].max(initial=0, where=mask)),
            missed=self._missed(catalog, mask, asked, needle),
        )

    def _scan(
        self, needle: Needle, pieces: Pieces, numbers: Numbers
    ) -> Iterator[tuple[list[tuple[str, float]], int]]:
        """For each batch of candidates: id and score of its matches, and its lowest row number."""
        met: set[str] = set()
        for rows, floor in self.drawers.storage.candidates(pieces, numbers):
            texts = {row.id: row.text for row in rows if row.drawer_id == row.id}
            if chunked := list({row.drawer_id for row in rows} - texts.keys() - met):
                whole = self.drawers.storage.drawers(chunked)
                texts |= {drawer_id: drawer.text for drawer_id, drawer in whole.items()}
            scores = [(found, needle.score(texts[found])) for found in texts.keys() - met]
            met.update(texts)
            yield [(found, score) for found, score in scores if score is not None], floor

    def _missed(
        self, catalog: Catalog, mask: Mask, asked: drawer_tools.Find, needle: Needle
    ) -> list[Found]:
        if asked.after is None or asked.changed_after is None:
            return []
        mask = mask & catalog["is_first"] & (catalog["modified"] > asked.changed_after)
        slots = np.flatnonzero(mask)
        latest = descending(catalog, slots, catalog["modified"][slots])
        ids = [drawer_id for _, drawer_id, _ in islice(latest, CHANGED_DRAWERS_CHECKED)]
        changed, _ = self.drawers.load(catalog, ids, asked.scope)
        return [
            Found(rank, drawer)
            for drawer in changed.values()
            if (score := needle.score(drawer.content)) is not None
            and (rank := drawer.rank(asked.scope.clock, None, score)) >= asked.after
        ]
