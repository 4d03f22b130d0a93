"""Reads of drawers that the core lacks: by literal text, by filing time, and in outline."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from app.extension.probe import Probe
from app.extension.store import (
    Drawer,
    Head,
    OutOfTime,
    Scope,
    Store,
    is_bookkeeping,
    payload,
    whole_drawers,
)
from app.matching.needle import EXACT, Needle

Position = tuple[Any, str]  # descending, and unique to a drawer

MAX_REPLY_CHARS = 1_500_000
DRAWERS_PER_READ = 25


def find(
    store: Store, needle: Needle, scope: Scope, after: Position | None, limit: int
) -> dict[str, Any]:
    """Best score first, and among equals the most recently stored."""
    best_possible = after[0] if after else EXACT
    # A `near` match further up may score lower than the cursor, so only `exact` can resume.
    below = after[1] if after and not needle.near else None
    ranked: list[tuple[Position, str]] = []
    unbeatable, out_of_time = 0, False
    try:
        for place, drawer_id, text in _texts(store, Probe.of(needle), scope, below):
            score = needle.score(text)
            if score is not None and (after is None or (score, place) < after):
                ranked.append(((score, place), drawer_id))
                unbeatable += score == best_possible
                if unbeatable > limit:
                    break
    except OutOfTime:
        out_of_time = True
    page, resume_after = _page(store, sorted(ranked, reverse=True), limit)
    return {
        # Checked again, since a drawer may have been edited since it was scanned.
        "matches": [
            (rank, payload(store, drawer))
            for rank, drawer in page
            if needle.score(drawer.text) == rank[0]
        ],
        "resume_after": resume_after,
        "out_of_time": out_of_time,
    }


def newest(store: Store, scope: Scope, after: Position | None, limit: int) -> dict[str, Any]:
    filings: dict[Position, str] = {}  # a drawer's chunks all have the same one
    out_of_time = False
    try:
        for head in store.newest(scope, after[0] if after else None):
            filing = head.filed_at, head.drawer_id
            if (after is None or filing < after) and not is_bookkeeping(head.drawer_id, head.room):
                filings[filing] = head.drawer_id
                if len(filings) > limit:
                    break
    except OutOfTime:
        out_of_time = True
    page, resume_after = _page(store, list(filings.items()), limit)
    return {
        "drawers": [payload(store, drawer) for _, drawer in page],
        "resume_after": resume_after,
        "out_of_time": out_of_time,
    }


def outline(
    store: Store, scope: Scope, without_room: str, first_prefixes: Sequence[str], limit: int
) -> dict[str, Any]:
    """The count of all drawers, and without their text those that come up first when rooms take
    turns: `limit` from the rooms whose names start so, and as many from the others."""
    out_of_time = False
    chunks: Counter[Head] = Counter()
    try:
        chunks.update(store.heads(scope))
    except OutOfTime:
        out_of_time = True
    rooms: defaultdict[tuple[str, str], list[Head]] = defaultdict(list)
    for head in sorted(chunks, reverse=True):
        if head.room != without_room and not is_bookkeeping(head.drawer_id, head.room):
            rooms[head.wing, head.room].append(head)
    chosen: list[Head] = []
    prefixes = tuple(first_prefixes)
    for first in (True, False):
        group = (
            heads
            for (_, room), heads in rooms.items()
            if room.lower().startswith(prefixes) == first
        )
        chosen += islice(filter(None, chain.from_iterable(zip_longest(*group))), limit)
    entries = [
        {
            "drawer_id": head.drawer_id,
            "wing": head.wing,
            "room": head.room,
            "metadata": {"filed_at": head.filed_at, "chunks": chunks[head]},
        }
        for head in chosen
    ]
    return {
        "entries": entries,
        "total": sum(map(len, rooms.values())),
        "diary_entries": sum(head.room == without_room for head in chunks),
        "out_of_time": out_of_time,
    }


def _texts(
    store: Store, probe: Probe, scope: Scope, below: str | None
) -> Iterator[tuple[str, str, str]]:
    """Place, id and whole text of each candidate, once.

    A chunked drawer's place is that of its highest chunk that the probe admits. That is where a
    scan from the top meets it, so a later page can tell that it has been served.
    """
    met: set[str] = set()
    for batch in store.candidates(probe, scope, below):
        chunks = [row for row in batch if row.drawer_id != row.id and probe.admits(row.text)]
        parents = whole_drawers(store, (c.drawer_id for c in chunks if c.drawer_id not in met))
        first_met = {chunk.id for chunk in chunks}
        for row in batch:
            if is_bookkeeping(row.id, row.metadata.get("room")):
                continue
            if row.drawer_id == row.id:
                yield row.place, row.id, row.text
            elif row.id in first_met and (drawer := parents.pop(row.drawer_id, None)):
                met.add(drawer.id)
                admitted = [
                    c.place for c in drawer.rows if c.id != drawer.id and probe.admits(c.text)
                ]
                if admitted:
                    yield max(admitted), drawer.id, drawer.text


def _page(
    store: Store, ordered: Sequence[tuple[Position, str]], limit: int
) -> tuple[list[tuple[Position, Drawer]], Position | None]:
    """The first drawers, whole, and the position to go on from if there are more."""
    page: list[tuple[Position, Drawer]] = []
    taken = chars = 0
    while taken < min(limit, len(ordered)) and chars < MAX_REPLY_CHARS:
        batch = ordered[taken : min(taken + DRAWERS_PER_READ, limit)]
        drawers = whole_drawers(store, (drawer_id for _, drawer_id in batch))
        page += [(position, drawers[found]) for position, found in batch if found in drawers]
        taken += len(batch)
        chars += sum(len(drawer.text) for drawer in drawers.values())
    return page, ordered[taken - 1][0] if taken < len(ordered) else None
