"""Chooses wake-up candidates without reading their text: in each tier, rooms take turns."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from app.contract import search_tools
from app.contract.order import Tier, take_turns, tier_of
from app.contract.records import DIARY_ROOM, Candidate, Outline
from app.extension.index.catalog import Catalog
from app.extension.index.selection import Slots, descending, select


def outline(catalog: Catalog, asked: search_tools.Survey) -> Outline:
    in_scope = select(catalog, asked.scope) & catalog["is_first"]
    usable = in_scope & (catalog["room"] != catalog.rooms.known.get(DIARY_ROOM, -1))
    slots = np.flatnonzero(usable)
    rooms = _rooms_by_tier(catalog, slots)
    chosen: dict[int, int] = {}  # a slot for each distinct text
    for tier in Tier:
        turns = take_turns(_newest_first(catalog, room) for room in rooms[tier])
        fingerprints = ((catalog["fingerprint"].item(slot), slot) for slot in turns)
        chosen.update(islice((one for one in fingerprints if one[0] not in chosen), asked.limit))
    copies = _count(list(chosen), catalog["fingerprint"][slots])
    return Outline(
        candidates=[_candidate(catalog, slot, copies[text]) for text, slot in chosen.items()],
        total=len(slots),
        diary_entries=int(np.count_nonzero(in_scope)) - len(slots),
    )


def _count(wanted: list[int], fingerprints: NDArray[np.int64]) -> Counter[int]:
    """Counts at least the wanted ones. A table of their last 16 bits rules out most others."""
    may_be_wanted = np.zeros(2**16, np.bool_)
    may_be_wanted[[fingerprint % 2**16 for fingerprint in wanted]] = True
    return Counter(fingerprints[may_be_wanted.take(fingerprints.astype(np.uint16))].tolist())


def _rooms_by_tier(catalog: Catalog, slots: Slots) -> dict[Tier, list[Slots]]:
    """The slots of each room. The room with the newest drawer comes first."""
    rooms: dict[Tier, list[Slots]] = {tier: [] for tier in Tier}
    if not len(slots):
        return rooms
    place = catalog["wing"][slots].astype(np.int64) * len(catalog.rooms.values)
    place = (place + catalog["room"][slots]) * 2 + catalog["is_fragment"][slots]
    # The smallest type that holds them, since 16 bits sort ten times as fast as 64.
    order = np.argsort(place.astype(np.min_scalar_type(place.max())), kind="stable")
    slots, starts = slots[order], np.flatnonzero(np.diff(place[order], prepend=-1))
    newest = np.maximum.reduceat(catalog["filed"][slots], starts).tolist()
    ends = [*starts[1:].tolist(), len(slots)]
    found = []
    for filed, start, end in zip(newest, starts.tolist(), ends, strict=True):
        one = _candidate(catalog, slots[start], copies=1)
        found.append((filed, one.wing, one.room, tier_of(one.room, one.is_fragment), start, end))
    for *_, tier, start, end in sorted(found, reverse=True):
        rooms[tier].append(slots[start:end])
    return rooms


def _newest_first(catalog: Catalog, slots: Slots) -> Iterator[int]:
    for *_, slot in descending(catalog, slots, catalog["filed"][slots], step=4):
        yield slot


def _candidate(catalog: Catalog, slot: int, copies: int) -> Candidate:
    return Candidate(
        filed=catalog["filed"].item(slot),
        drawer_id=catalog.drawer_ids[slot],
        wing=catalog.wings.values[catalog["wing"].item(slot)],
        room=catalog.rooms.values[catalog["room"].item(slot)],
        is_fragment=catalog["is_fragment"].item(slot),
        least_chars=catalog["chars"].item(slot),
        copies=copies,
    )
