"""Drawers by id, by time, by file and by hash."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from app.contract import drawer_tools, tools
from app.contract.records import Found, Rank, StoredDrawer, fingerprint_of
from app.contract.scope import Scope
from app.extension.index.catalog import Catalog
from app.extension.index.files import places_in_file, short_path
from app.extension.index.mirror import Mirror, batches
from app.extension.index.selection import (
    Mask,
    descending,
    select,
    unknown_filters,
    with_equal_text,
    without_replays,
)
from app.extension.reads.citations import CitationIndex
from app.extension.storage.rows import Store

MAX_REPLY_CHARS = 1_500_000
DRAWERS_PER_READ = 50
HOLDERS_PER_ITEM = 3  # more than one, since the gateway may withhold a drawer for its labels


@dataclass
class Drawers:
    """Chooses drawers in the catalog, and then reads only their text from the store."""

    store: Store
    mirror: Mirror
    citations: CitationIndex | None

    def counts(self, _: tools.Arguments) -> drawer_tools.Counts:
        with self.mirror.current() as catalog:
            return drawer_tools.Counts(taxonomy=catalog.taxonomy())

    def fetch(self, asked: drawer_tools.Fetch) -> drawer_tools.Fetched:
        with self.mirror.current() as catalog:
            slots = [catalog.first_slot(wanted) for wanted in asked.ids]
            ids = ["" if slot is None else catalog.drawer_ids[slot] for slot in slots]
        loaded, answered = self.load(ids)
        pairs = zip(asked.ids[:answered], ids, strict=False)
        drawers = {wanted: loaded[found] for wanted, found in pairs if found in loaded}
        return drawer_tools.Fetched(drawers=drawers, answered=answered)

    def newest(self, asked: drawer_tools.Newest) -> drawer_tools.Page:
        scope, after = asked.scope, asked.after
        with self.mirror.current() as catalog:
            times = catalog[scope.clock]
            mask = without_replays(catalog, select(catalog, scope)) & catalog["is_first"]
            slots = np.flatnonzero(mask & (times <= after[1]) if after else mask)
            newest_first = descending(catalog, slots, times[slots], asked.limit + 2)
            ranks = ((0.0, time, drawer_id) for time, drawer_id, _ in newest_first)
            chosen = list(islice((r for r in ranks if not after or r < after), asked.limit + 1))
        return self.page(chosen, asked.limit, scope)

    def siblings(self, asked: drawer_tools.Siblings) -> drawer_tools.Ids:
        with self.mirror.current() as catalog:
            slot = catalog.first_slot(asked.drawer_id)
            file = 0 if slot is None else catalog["file"].item(slot)
            slots = places_in_file(catalog, file) if file else {}
            return drawer_tools.Ids(ids=[catalog.drawer_ids[slot] for slot in slots])

    def holders(self, asked: drawer_tools.Lookup) -> drawer_tools.Holders:
        masks: dict[Scope, Mask] = {}
        ids = []
        with self.mirror.current() as catalog:
            for sha256, scope in asked.items:
                if scope not in masks:
                    masks[scope] = select(catalog, scope)
                slots = with_equal_text(catalog, masks[scope], fingerprint_of(sha256))
                ids.append([catalog.drawer_ids[slot] for slot in slots[:HOLDERS_PER_ITEM]])
        return drawer_tools.Holders(ids=ids)

    def page(self, ranks: Sequence[Rank], limit: int, scope: Scope) -> drawer_tools.Page:
        """The drawers of the first ranks, and the rank to go on from if there are more."""
        loaded, taken = self.load([drawer_id for *_, drawer_id in ranks[:limit]], scope)
        with self.mirror.as_it_is() as catalog:
            for drawer in loaded.values():
                if (slot := catalog.first_slot(drawer.drawer_id)) is not None:
                    drawer.copies = catalog.replays[catalog["replay"].item(slot)] or 1
            return drawer_tools.Page(
                found=[Found(rank, loaded[rank[2]]) for rank in ranks[:taken] if rank[2] in loaded],
                resume_after=ranks[taken - 1] if taken < len(ranks) else None,
                unknown=[] if ranks else unknown_filters(catalog, scope),
            )

    def load(
        self, ids: Sequence[str], scope: Scope | None = None
    ) -> tuple[dict[str, StoredDrawer], int]:
        """Whole drawers for as many of the ids as one reply holds, and how many ids that was."""
        with self.mirror.as_it_is() as catalog:
            taken = _how_many_fit(catalog, ids)
        loaded: dict[str, StoredDrawer] = {}
        for batch in batches(list(filter(None, ids[:taken])), DRAWERS_PER_READ):
            records = (drawer.record() for drawer in self.store.drawers(batch).values())
            # Checked again, since a drawer may have been moved since it was chosen.
            loaded |= {r.drawer_id: r for r in records if not scope or scope.admits(r, zone=None)}
        with self.mirror.as_it_is() as catalog:
            names = {drawer_id: _add_place(catalog, drawer) for drawer_id, drawer in loaded.items()}
        if self.citations and loaded:
            for drawer_id, cited_by in self.citations.count(names).items():
                loaded[drawer_id].cited_by = cited_by
        return loaded, taken


def _how_many_fit(catalog: Catalog, ids: Sequence[str]) -> int:
    chars, lengths = 0, catalog["chars"]
    for count, drawer_id in enumerate(ids):
        slot = catalog.first_slot(drawer_id)
        chars += 0 if slot is None else lengths.item(slot)
        if count and chars > MAX_REPLY_CHARS:
            return count
    return len(ids)


def _add_place(catalog: Catalog, drawer: StoredDrawer) -> set[str]:
    """Fills in where it lies in its file. Returns the ids by which a fact may cite it."""
    slot = catalog.first_slot(drawer.drawer_id)
    if slot is not None and (file := catalog["file"].item(slot)):
        places = places_in_file(catalog, file)
        drawer.part, drawer.parts = places[slot], len(places)
        drawer.short_path = short_path(catalog, file)
    return {drawer.drawer_id, *(catalog.row_ids[at] for at in catalog.slots_of(drawer.drawer_id))}
