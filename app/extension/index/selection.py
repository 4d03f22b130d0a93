"""Choosing and ordering rows of the catalog."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from app.contract.paths import only_name
from app.contract.records import Taxonomy
from app.contract.scope import Scope
from app.contract.wings import POOLED_WINGS, Access
from app.extension.index.catalog import Catalog, Codes
from app.extension.index.files import wings_of_file

SAMPLE_STEP = 32  # affects speed only
CALLERS_REMEMBERED = 32

Mask = NDArray[np.bool_]  # one value for each slot
Slots = NDArray[np.intp]

_visible_rows: WeakKeyDictionary[Catalog, dict[Access, Mask]] = WeakKeyDictionary()


def select(catalog: Catalog, scope: Scope) -> Mask:
    """The rows in scope, chunks included."""
    mask: Mask = catalog["served"].copy()
    if scope.access.is_limited:
        mask &= visible(catalog, scope.access)
    if scope.wings:
        mask &= _where(catalog["wing"], catalog.wings, scope.asks_for)
    for by, wanted in scope.filters:
        if by.column == "file" and (name := only_name(wanted)):  # a palace has many files
            named = catalog.files_by_name.get(name, [])
            files = [file for file in named if by.admits(wanted, catalog.files.values[file])]
            mask &= np.isin(catalog["file"], files)
        else:
            codes = getattr(catalog, f"{by.column}s")
            mask &= _where(catalog[by.column], codes, partial(by.admits, wanted))
    if scope.window:
        times, bounds = catalog[scope.clock], scope.window.bounds
        mask &= (times >= bounds.start) & (times < bounds.stop)
    return mask


def unknown_filters(catalog: Catalog, scope: Scope) -> list[str]:
    """The filters that name nothing in the scope's wings, to explain an empty answer.

    Withheld drawers do not count, or patterns could spell out a secret in a file's name.
    """
    served = ~(catalog["withheld"] & scope.access.secrecy.withholds)
    wings = Scope(scope.wings, access=scope.access)
    return [
        by.name
        for by, wanted in scope.filters
        if by.unknown and not (select(catalog, wings.narrowed(by, wanted)) & served).any()
    ]


def taxonomy(catalog: Catalog, access: Access) -> Taxonomy:
    mask = select(catalog, Scope(access=access))
    rooms = len(catalog.rooms.values)
    places = (catalog["wing"].astype(np.int64) * rooms + catalog["room"])[mask]
    counts: Taxonomy = {}
    for place, rows in zip(*np.unique(places, return_counts=True), strict=True):
        wing, room = catalog.wings.values[place // rooms], catalog.rooms.values[place % rooms]
        counts.setdefault(wing, {})[room] = int(rows)
    return counts


def visible(catalog: Catalog, access: Access) -> Mask:
    """The rows that a caller's limits let through. The result is shared, so do not change it."""
    by_caller = _visible_rows.setdefault(catalog, {})
    if (mask := by_caller.get(access)) is None:
        if len(by_caller) >= CALLERS_REMEMBERED:
            by_caller.clear()
        mask = by_caller[access] = _find_visible(catalog, access)
    return mask


def _find_visible(catalog: Catalog, access: Access) -> Mask:
    mask = _where(catalog["wing"], catalog.wings, access.sees)
    # These wings say nothing of a drawer's project, so its file decides.
    for wing in catalog.wings.known.keys() & {"", *POOLED_WINGS}:
        rows = np.flatnonzero((catalog["wing"] == catalog.wings.known[wing]) & catalog["stored"])
        files, file_of_row = np.unique(catalog["file"][rows], return_inverse=True)
        admitted = [
            access.sees_drawer(
                wing, None if wing else wings_of_file(catalog, file), catalog.files.values[file][1]
            )
            for file in files.tolist()
        ]
        mask[rows] = np.array(admitted, np.bool_)[file_of_row]
    return mask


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
        least = nth_highest(values[values >= nth_highest(values[::SAMPLE_STEP], step)], step)
        top = values >= least  # with all that are equal to the last, since the id decides there
        batch = zip(values[top].tolist(), slots[top].tolist(), strict=True)
        yield from sorted(
            ((value, catalog.drawer_ids[at], at) for value, at in batch), reverse=True
        )
        slots, values, step = slots[~top], values[~top], step * 4


def nth_highest(values: NDArray[Any], n: int) -> Any:
    """If there are fewer than n values, this gives a bar that they all pass."""
    return np.partition(values, -n)[-n] if len(values) >= n else -np.inf


def with_equal_text(catalog: Catalog, mask: Mask, fingerprint: int) -> list[int]:
    """The first slot of each selected drawer that has this text, earliest first."""
    slots = np.flatnonzero(catalog["fingerprint"] == fingerprint)
    slots = slots[mask[slots] & catalog["is_first"][slots]]
    filings = zip(catalog["filed"][slots].tolist(), slots.tolist(), strict=True)
    return [at for *_, at in sorted((filed, catalog.drawer_ids[at], at) for filed, at in filings)]


def _where(column: NDArray[Any], codes: Codes[Any], admits: Callable[[Any], bool]) -> Mask:
    # A slot that this catalog does not use may hold any code, even if there are none yet.
    admitted = np.array([*map(admits, codes.values), False])
    if len(chosen := np.flatnonzero(admitted)) == 1:  # the usual case, and ten times quicker
        return np.asarray(column == chosen.item())
    return admitted.take(column, mode="clip")
