"""Choosing and ordering rows of the catalog."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from app.contract.records import file_name
from app.contract.scope import Filter, Scope
from app.extension.index.catalog import Catalog, Codes
from app.matching.forms import compose

SAMPLE_STEP = 32  # affects speed only

Mask = NDArray[np.bool_]  # one value for each slot
Slots = NDArray[np.intp]


def select(catalog: Catalog, scope: Scope) -> Mask:
    """The rows in scope, chunks included."""
    mask: Mask = catalog["served"].copy()
    if scope.wings or scope.access.is_limited:
        mask &= _where(catalog["wing"], catalog.wings, scope.admits_wing)
    if scope.room:
        mask &= _where(catalog["room"], catalog.rooms, scope.admits_room)
    if scope.filters_authors:
        mask &= _where(catalog["author"], catalog.authors, lambda by: scope.admits_author(*by))
    if scope.source_file:
        named = catalog.files_by_name.get(compose(file_name(scope.source_file) or ""), [])
        files = [file for file in named if scope.admits_path(catalog.files.values[file][1])]
        mask &= np.isin(catalog["file"], files)
    if scope.window:
        times, bounds = catalog[scope.clock], scope.window.bounds
        mask &= (times >= bounds.start) & (times < bounds.stop)
    return mask


def unknown_filters(catalog: Catalog, scope: Scope) -> list[Filter]:
    """Those that name nothing in the scope's wings, to explain an empty answer."""
    wings = Scope(scope.wings, access=scope.access)
    alone: dict[Filter, Scope] = {
        "source_file": replace(wings, source_file=scope.source_file),
        "by_agent": replace(wings, by_agent=scope.by_agent),
        "by_device": replace(wings, by_device=scope.by_device),
    }
    return [name for name, one in alone.items() if one != wings and not select(catalog, one).any()]


def without_replays(catalog: Catalog, mask: Mask) -> Mask:
    """Of the selected copies of a diary entry, only the earliest stays."""
    entries = np.flatnonzero(mask & (catalog["replay"] != 0))
    replay = catalog["replay"][entries]
    order = np.lexsort((catalog["number"][entries], catalog["filed"][entries], replay))
    entries, replay = entries[order], replay[order]
    drawers = catalog["first"][entries]
    earliest_copy = drawers[np.searchsorted(replay, replay)]
    kept = mask.copy()
    kept[entries[drawers != earliest_copy]] = False
    return kept


def descending(
    catalog: Catalog, slots: Slots, values: NDArray[Any], step: int = 16
) -> Iterator[tuple[Any, str, int]]:
    """Value, drawer id and slot, from the highest down. Sorts no more than is taken."""
    while len(slots):
        # The highest of a sample set a bar that spares partitioning most of the values.
        least = _nth_highest(values[values >= _nth_highest(values[::SAMPLE_STEP], step)], step)
        top = values >= least  # with all that are equal to the last, since the id decides there
        batch = zip(values[top].tolist(), slots[top].tolist(), strict=True)
        yield from sorted(
            ((value, catalog.drawer_ids[at], at) for value, at in batch), reverse=True
        )
        slots, values, step = slots[~top], values[~top], step * 4


def _nth_highest(values: NDArray[Any], n: int) -> Any:
    return np.partition(values, -n)[-n] if len(values) > n else values.min()


def with_equal_text(catalog: Catalog, mask: Mask, fingerprint: int) -> list[int]:
    """The first slot of each selected drawer that has this text, earliest first."""
    slots = np.flatnonzero(catalog["fingerprint"] == fingerprint)
    slots = slots[mask[slots] & catalog["is_first"][slots]]
    filings = zip(catalog["filed"][slots].tolist(), slots.tolist(), strict=True)
    return [at for *_, at in sorted((filed, catalog.drawer_ids[at], at) for filed, at in filings)]


def _where(column: NDArray[Any], codes: Codes[Any], admits: Callable[[Any], bool]) -> Mask:
    # One spare entry, since a slot that was never filled holds code 0 even if there is none.
    admitted = np.array([*map(admits, codes.values), False])
    return admitted.take(column)
