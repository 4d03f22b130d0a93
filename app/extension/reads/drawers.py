"""Drawers by id, by time, by file and by hash."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.contract import drawer_tools
from app.contract.ranks import comes_after, in_order
from app.contract.records import Found, Rank, StoredDrawer, fingerprint_of
from app.contract.scope import Scope
from app.contract.wings import Access
from app.extension import pace
from app.extension.graph.reads import Graph
from app.extension.index.catalog import Catalog
from app.extension.index.files import places_in_file, short_path, wings_of_file
from app.extension.index.owner import Index
from app.extension.index.selection import (
    Mask,
    Slots,
    select,
    taxonomy,
    unknown_filters,
    with_equal_text,
    without_replays,
)
from app.extension.index.snapshot import Loading
from app.extension.reads.phrases import holding
from app.extension.reads.secrets import Servable
from app.extension.storage.rows import Storage, batches
from app.matching.phrases import Phrases

MAX_REPLY_CHARS = 1_500_000
DRAWERS_PER_READ = 50
HOLDERS_PER_ITEM = 3  # more than one, since the gateway may withhold a drawer for its labels


@dataclass
class Drawers:
    """Chooses drawers in the catalog, and then reads only their text from storage."""

    storage: Storage
    index: Index
    graph: Graph | None

    def __post_init__(self) -> None:
        self.servable = Servable(self.storage)
        self.index.on_written = self.servable.examine

    def counts(self, asked: drawer_tools.Counting) -> drawer_tools.Counts:
        return drawer_tools.Counts(taxonomy=taxonomy(self.index.catalog(), asked.access))

    def fetch(self, asked: drawer_tools.Fetch) -> drawer_tools.Fetched:
        if not asked.ids:  # the gateway's health check
            self.index.check()
            return drawer_tools.Fetched(drawers={}, answered=0)
        if isinstance(snapshot := self.index.current(), Loading):
            return self._fetch_without_catalog(asked.ids[:DRAWERS_PER_READ])
        catalog = snapshot.catalog
        slots = [catalog.first_slot(wanted) for wanted in asked.ids]
        ids = ["" if slot is None else catalog.drawer_ids[slot] for slot in slots]
        loaded, answered = self.load(catalog, ids, access=asked.access)
        pairs = zip(asked.ids[:answered], ids, strict=False)
        drawers = {wanted: loaded[found] for wanted, found in pairs if found in loaded}
        return drawer_tools.Fetched(drawers=drawers, answered=answered)

    def newest(self, asked: drawer_tools.Newest) -> drawer_tools.Page:
        pace.allow(asked.seconds)
        catalog, scope, out_of_time = self.index.catalog(), asked.scope, False
        servable = self.servable.rows(catalog, scope.access.secrecy)
        mask = without_replays(catalog, select(catalog, scope) & servable)
        if phrases := asked.topic.phrases:
            mask, out_of_time = holding(self.storage, catalog, mask, Phrases(phrases))
        ranks = _by_time(catalog, np.flatnonzero(mask & catalog["is_first"]), asked)
        page = self.page(catalog, ranks, asked.limit, scope)
        page.out_of_time = out_of_time
        return page

    def siblings(self, asked: drawer_tools.Siblings) -> drawer_tools.Ids:
        catalog = self.index.catalog()
        slot = catalog.first_slot(asked.drawer_id)
        file = 0 if slot is None else catalog["file"].item(slot)
        slots = places_in_file(catalog, file) if file else {}
        return drawer_tools.Ids(ids=[catalog.drawer_ids[slot] for slot in slots])

    def holders(self, asked: drawer_tools.Lookup) -> drawer_tools.Holders:
        catalog = self.index.catalog()
        masks: dict[Scope, Mask] = {}
        ids = []
        for sha256, scope in asked.items:
            pace.goes_on()
            if scope not in masks:
                masks[scope] = select(catalog, scope)
            texts = _fingerprints(catalog, sha256)
            slots = [at for text in texts for at in with_equal_text(catalog, masks[scope], text)]
            ids.append([catalog.drawer_ids[slot] for slot in slots[:HOLDERS_PER_ITEM]])
        return drawer_tools.Holders(ids=ids)

    def page(
        self, catalog: Catalog, ranks: Sequence[Rank], limit: int, scope: Scope
    ) -> drawer_tools.Page:
        """The drawers of the first ranks, and the rank to go on from if there are more."""
        loaded, taken = self.load(catalog, [drawer_id for *_, drawer_id in ranks[:limit]], scope)
        for drawer in loaded.values():
            if replay := catalog["replay"].item(catalog.slots.get(drawer.drawer_id)):
                drawer.copies = catalog.replays[replay]
        return drawer_tools.Page(
            found=[Found(rank, loaded[rank[2]]) for rank in ranks[:taken] if rank[2] in loaded],
            resume_after=ranks[taken - 1] if taken < len(ranks) else None,
            unknown=[] if ranks else unknown_filters(catalog, scope),
        )

    def load(
        self,
        catalog: Catalog,
        ids: Sequence[str],
        scope: Scope | None = None,
        access: Access | None = None,
    ) -> tuple[dict[str, StoredDrawer], int]:
        """Whole drawers for as many of the ids as one reply holds, and how many ids that was.

        `access` gives the caller's limits where there is no scope to hold them.
        """
        taken = _how_many_fit(catalog, ids)
        loaded: dict[str, StoredDrawer] = {}
        for batch in batches(list(filter(None, ids[:taken])), DRAWERS_PER_READ):
            if loaded:
                pace.goes_on()
            for stored in self.storage.drawers(batch).values():
                _add_place(catalog, drawer := stored.record())
                # Checked again, since a drawer may have been moved since it was chosen.
                if not scope or scope.admits(drawer, zone=None):
                    loaded[drawer.drawer_id] = drawer
        if self.graph and loaded and (limits := scope.access if scope else access):
            self.graph.annotate(catalog, loaded.values(), limits)
        return loaded, taken

    def _fetch_without_catalog(self, ids: list[str]) -> drawer_tools.Fetched:
        """The core could do this, but on some storage it reads every row to find one."""
        parents = {row.id: row.drawer_id for row in self.storage.rows(ids)}
        whole_ids = {wanted: parents.get(wanted, wanted) for wanted in ids}
        found = self.storage.drawers(list(set(whole_ids.values())))
        drawers = {
            wanted: found[whole].record().with_mined_place()
            for wanted, whole in whole_ids.items()
            if whole in found
        }
        return drawer_tools.Fetched(drawers=drawers, answered=len(ids))


def _by_time(catalog: Catalog, slots: Slots, asked: drawer_tools.Newest) -> list[Rank]:
    """The ranks of the page, and one more. Only those and their equals in time are sorted."""
    order, after, skip = asked.scope.order, asked.after, asked.skip
    sign = -1 if order == "newest" else 1
    ages = sign * catalog[asked.scope.clock][slots]  # which rise in the order that was asked for
    if skip >= len(slots):
        return []
    first = sign * after[1] if after else np.partition(ages, skip)[skip]
    is_left = ages >= first
    skip = skip and skip - int(np.count_nonzero(~is_left))
    slots, ages = slots[is_left], ages[is_left]
    if (last := np.count_nonzero(ages == first) + asked.limit) < len(ages):
        is_near = ages <= np.partition(ages, last)[last]
        slots, ages = slots[is_near], ages[is_near]
    pairs = zip((sign * ages).tolist(), slots.tolist(), strict=True)
    ranks = ((0.0, time, catalog.drawer_ids[slot]) for time, slot in pairs)
    left = in_order((rank for rank in ranks if comes_after(rank, after, order)), order)
    return left[skip : skip + asked.limit + 1]


def _fingerprints(catalog: Catalog, digits: str) -> list[int]:
    """Those of the texts whose SHA-256 may start with these digits."""
    least, most = (fingerprint_of(digits.ljust(64, filler)) for filler in "0f")
    if least == most:
        return [least]
    known = catalog["fingerprint"]
    return sorted(set(known[(known >= least) & (known <= most)].tolist()))


def _how_many_fit(catalog: Catalog, ids: Sequence[str]) -> int:
    chars, lengths = 0, catalog["chars"]
    for count, drawer_id in enumerate(ids):
        slot = catalog.first_slot(drawer_id)
        chars += 0 if slot is None else lengths.item(slot)
        if count and chars > MAX_REPLY_CHARS:
            return count
    return len(ids)


def _add_place(catalog: Catalog, drawer: StoredDrawer) -> None:
    """Fills in where the drawer lies in its file."""
    if (slot := catalog.first_slot(drawer.drawer_id)) is None:
        return
    if file := catalog["file"].item(slot):
        places = places_in_file(catalog, file)
        drawer.part, drawer.parts = places[slot], len(places)
        drawer.short_path = short_path(catalog, file)
    if not drawer.wing:
        drawer.file_wings = wings_of_file(catalog, file)
