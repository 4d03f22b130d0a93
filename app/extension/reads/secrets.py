"""Which drawers no figure may include, because the gateway would withhold them."""

from functools import lru_cache

import numpy as np

from app.contract.records import fingerprint_of, sha256_of
from app.contract.secrecy import Secrecy, Trace
from app.extension import pace
from app.extension.index.catalog import Catalog
from app.extension.index.selection import Mask
from app.extension.storage.pieces import Pieces
from app.extension.storage.rows import TEXTS_PER_READ, Storage, batches
from app.matching.needle import Needle

GATEWAYS_REMEMBERED = 8


class Servable:
    def __init__(self, storage: Storage) -> None:
        self._finder = lru_cache(GATEWAYS_REMEMBERED)(lambda traces: _Finder(storage, traces))

    def rows(self, catalog: Catalog, secrecy: Secrecy) -> Mask:
        if not secrecy.withholds:
            return catalog["served"]
        mask: Mask = catalog["served"] & ~catalog["withheld"]
        if secrecy.traces:
            for fingerprint in self._finder(secrecy.traces).holders(catalog):
                mask &= catalog["fingerprint"] != fingerprint
        return mask


class _Finder:
    """Finds the texts that hold one gateway's own secrets. It looks at each drawer only once."""

    def __init__(self, storage: Storage, traces: tuple[Trace, ...]) -> None:
        self._storage = storage
        self._traces = traces
        self._holders: set[int] = set()
        self._examined = np.zeros(0, np.int64)  # by slot, the fingerprint that was looked at
        self._served: Mask | None = None  # each catalog has its own, so this names the last one

    def holders(self, catalog: Catalog) -> list[int]:
        """The fingerprints of those texts."""
        if catalog["served"] is self._served:
            return list(self._holders)
        now = np.where(catalog["served"], catalog["fingerprint"], 0)
        is_new = catalog["served"].copy()
        before = self._examined[: len(now)]
        is_new[: len(before)] &= before != now[: len(before)]
        for ids in batches(self._suspects(catalog, is_new), TEXTS_PER_READ):
            for drawer in self._storage.drawers(ids).values():
                if any(trace.is_in(drawer.text) for trace in self._traces):
                    self._holders.add(fingerprint_of(sha256_of(drawer.text)))
            pace.goes_on()
        self._examined, self._served = now, catalog["served"]
        return list(self._holders)

    def _suspects(self, catalog: Catalog, is_new: Mask) -> list[str]:
        slots = np.flatnonzero(is_new)
        if len(slots) <= TEXTS_PER_READ:
            return list({catalog.drawer_ids[slot] for slot in slots})
        suspects: set[str] = set()
        for trace in self._traces:
            pieces = Pieces.of(Needle(trace.ending, near=False), catalog.shortest_chunk)
            for rows, _ in self._storage.candidates(pieces, catalog["number"][slots]):
                suspects.update(
                    row.drawer_id
                    for row in rows
                    if trace.ending in row.text or row.drawer_id != row.id
                )
                pace.goes_on()  # past the deadline too: a count without this could tell a secret
        return list(suspects)
