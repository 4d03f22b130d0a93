"""Which facts one caller may see. A fact has no wing, so it goes with its evidence: the drawer
that it came from."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache

import numpy as np

from app.contract.fact_table import FactTable, Mask, Rows, Vocabulary
from app.contract.facts import Place, as_number
from app.contract.secrecy import Trace
from app.contract.tools import Fault
from app.contract.wings import Access
from app.extension import pace
from app.extension.faults import Failure
from app.extension.graph.evidence import EvidenceSlots, Integers
from app.extension.index.catalog import Catalog
from app.extension.index.selection import visible
from app.extension.storage.rows import Storage, batches

MAX_SOURCES_READ = 5_000  # for more, the catalog will be ready about as soon


@dataclass
class DrawerFinder:
    """The ways to learn about the drawers that facts came from."""

    catalog: Callable[[], Catalog]
    storage: Storage
    slots: EvidenceSlots


@dataclass
class Sight:
    """The graph as one caller sees it during one call."""

    table: FactTable
    access: Access
    drawers: DrawerFinder

    @cached_property
    def now(self) -> int:
        return as_number(datetime.now(UTC))

    def visible(self, marked: Mask) -> Rows:
        """Those of the marked facts that the caller may see."""
        rows = self.not_withheld(marked)
        if not self.access.is_limited or not len(rows):
            return rows
        hides_unsourced = self.access.hides_unsourced_facts
        sources = (self.table["source"] if hides_unsourced else _inherited(self.table)).take(rows)
        if self._catalog is None:
            return rows.compress(self._sees_stored(sources))
        slots = self.drawers.slots.of(self._catalog, self.table.sources, sources)
        return rows.compress(self._sees_slot.take(slots))

    def not_withheld(self, marked: Mask) -> Rows:
        rows, secrecy = np.flatnonzero(marked), self.access.secrecy
        if not secrecy.withholds or not len(rows):
            return rows
        return rows.compress(~_withheld(self.table, secrecy.traces).take(rows))

    def evidence_of(self, row: int) -> Place | None:
        """Where a visible fact's evidence is, unless that is gone or withheld."""
        catalog, source = self._catalog, self.table.facts[row].source_drawer_id
        if catalog is None or (slot := catalog.first_slot(source or "")) is None:
            return None
        if self.access.secrecy.withholds and catalog["withheld"][slot]:
            return None
        wing, room = catalog["wing"].item(slot), catalog["room"].item(slot)
        return catalog.wings.values[wing], catalog.rooms.values[room], catalog.drawer_ids[slot]

    def sources_of(self, drawer_id: str) -> list[int]:
        """The codes by which facts cite this drawer: those of its own id and of its chunks'."""
        names = {drawer_id}
        if (catalog := self._catalog) is not None:
            names.update(catalog.row_ids[slot] for slot in catalog.slots_of(drawer_id))
        return list(filter(None, map(self.table.sources.codes.get, names)))

    @cached_property
    def _catalog(self) -> Catalog | None:
        """None while it is loading, or if the drawers cannot be read."""
        with suppress(Failure):
            return self.drawers.catalog()
        return None

    @cached_property
    def _sees_slot(self) -> Mask:
        """The last entry is for facts with no known source, since their NO_SLOT picks it."""
        assert self._catalog
        in_view = visible(self._catalog, self.access)
        return np.append(in_view, not self.access.hides_unsourced_facts)

    def _sees_stored(self, sources: Integers) -> Mask:
        """Reads each source's wing from storage, for the time before there is a catalog."""
        ids, access = self.table.sources, self.access
        seen = np.full(len(ids.texts), not access.hides_unsourced_facts)
        cited = [ids.texts[code] for code in np.unique(sources) if code]
        if len(cited) > MAX_SOURCES_READ:
            raise Failure(Fault.NOT_READY)
        for batch in batches(cited, 100):
            pace.goes_on()
            for drawer in self.drawers.storage.drawers(batch).values():
                names = {drawer.id, *(row.id for row in drawer.rows)}.intersection(batch)
                wing, path = drawer.label("wing"), drawer.label("source_file")
                seen[[ids.codes[name] for name in names]] = access.sees_drawer(wing, None, path)
        return seen.take(sources)


@lru_cache(maxsize=2)
def _withheld(table: FactTable, traces: tuple[Trace, ...]) -> Mask:
    """The facts that hold a credential, or one of the gateway's own secrets."""

    def holding(vocabulary: Vocabulary, texts: list[str]) -> Mask:
        all_texts = "\n".join(texts)
        present = [trace for trace in traces if trace.is_in(all_texts)]
        return vocabulary.mask(
            code for trace in present for code, text in enumerate(texts) if trace.is_in(text)
        )

    withheld: Mask = (
        (table["withheld"] != 0)
        | table.about(holding(table.entities, table.entities.names))
        | holding(table.predicates, table.predicates.texts).take(table["predicate"])
        | holding(table.files, table.files.texts).take(table["file"])
    )
    return withheld


@lru_cache(maxsize=1)
def _inherited(table: FactTable) -> Integers:
    """Each fact's source, or else that of the fact that it replaced. The core's `kg_supersede`
    drops the source, and a new value from a private wing must not pass for one from nowhere."""
    sources, times = table["source"].copy(), table.times
    # `kg_supersede` ends the old fact and begins the new one at one instant, never on a bare date.
    is_heir = (sources == 0) & (times.start == times.start_last)
    is_replaced = (times.end_first == times.end) & np.isin(times.end, times.start[is_heir])
    left: dict[tuple[int, int], int] = {}  # sources, by topic and by when their fact ended
    rows = np.flatnonzero(is_heir | is_replaced)
    for row in rows[np.argsort(table["number"][rows])].tolist():
        topic = table["topic"].item(row)
        if is_heir[row]:
            sources[row] = left.get((topic, times.start.item(row)), 0)
        if is_replaced[row] and sources[row]:
            left[topic, times.end.item(row)] = sources.item(row)
    return sources
