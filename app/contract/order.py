"""The order in which drawers are offered."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import IntEnum
from typing import TypeVar

T = TypeVar("T")

INVARIANTS_PREFIX = "invariants"
KEY_ROOM_PREFIXES = (INVARIANTS_PREFIX, "decisions")
ABOUT_AS_RELEVANT = 0.05  # on the scale of a cosine


class Tier(IntEnum):
    """A wake-up spends its budget on one tier after the other."""

    KEY_NOTES = 0
    NOTES = 1
    FRAGMENTS = 2


def tier_of(room: str, is_fragment: bool) -> Tier:
    # Mining sorts pieces of transcripts into rooms such as `decisions` by their words alone.
    if is_fragment:
        return Tier.FRAGMENTS
    return Tier.KEY_NOTES if room.lower().startswith(KEY_ROOM_PREFIXES) else Tier.NOTES


def take_turns(rooms: Iterable[Iterator[T]]) -> Iterator[T]:
    """Each room's first drawer, then each room's second, and so on."""
    waiting: deque[Iterator[T]] = deque()
    for room in rooms:
        if (drawer := next(room, None)) is not None:
            yield drawer
            waiting.append(room)
    while waiting:
        if (drawer := next(room := waiting.popleft(), None)) is not None:
            yield drawer
            waiting.append(room)


def recent_first(
    ranked: Sequence[T], relevance: Callable[[T], float], authored: Callable[[T], int]
) -> Iterator[T]:
    """Each time, the most recent of those that are about as relevant as the best one left."""
    left = sorted(ranked, key=relevance, reverse=True)
    while left:
        least = relevance(left[0]) - ABOUT_AS_RELEVANT
        alike = (at for at, item in enumerate(left) if relevance(item) >= least)
        yield left.pop(max(alike, key=lambda at: authored(left[at])))
