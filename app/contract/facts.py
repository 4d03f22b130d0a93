"""Facts of the knowledge graph: their order, when they hold, and which ones a query asks for.

The graph stores times as ISO 8601 text in UTC, which sorts as time does, so they stay text here.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from itertools import groupby
from typing import Literal

from pydantic import BaseModel

from app.contract.wings import Access

Direction = Literal["outgoing", "incoming", "both"]
FactState = Literal["current", "past", "future"]
FactKey = tuple[str, str, str, str, str]  # start, subject, predicate, object, end

AFTER_ALL_TIMES = "~"  # sorts after every digit, and after the T before a time of day
_FIRST_INSTANT = "0000-01-01T00:00:00"


class StoredFact(BaseModel):
    subject: str
    predicate: str
    object: str
    valid_from: str | None = None
    valid_to: str | None = None
    confidence: float | None = None
    source_file: str | None = None
    source_drawer_id: str | None = None
    source_wing: str | None = None  # looked up only for a caller with limits
    copies: int = 1

    @property
    def key(self) -> FactKey:
        return fact_key(self.subject, self.predicate, self.object, self.valid_from, self.valid_to)


def fact_key(
    subject: str, predicate: str, object: str, valid_from: str | None, valid_to: str | None
) -> FactKey:
    """Equal for copies of a fact. Ascending order is oldest first, with undated facts last."""
    start = AFTER_ALL_TIMES if valid_from is None else valid_from
    end = AFTER_ALL_TIMES if valid_to is None else valid_to
    return start, subject, predicate, object, end


def fold_copies(ordered: Iterable[StoredFact]) -> Iterator[StoredFact]:
    """Of each run of equal facts the first, with their number as its `copies`."""
    for _, run in groupby(ordered, key=lambda fact: fact.key):
        first, *later = run
        first.copies = 1 + len(later)
        yield first


def entity_id(name: str) -> str:
    """The core's rule for when two names mean one entity."""
    return name.lower().replace(" ", "_").replace("'", "")


@dataclass(frozen=True)
class Period:
    """Time from `since` up to `before`."""

    since: str = ""
    before: str = AFTER_ALL_TIMES

    def ends_before(self, valid_from: str | None) -> bool:
        return _start(valid_from) >= self.before

    def overlaps(self, valid_from: str | None, valid_to: str | None) -> bool:
        return not self.ends_before(valid_from) and _end(valid_to) > self.since

    def holds(self, stamp: str | None) -> bool:
        """A date with no time of day is in the period if any part of that day is."""
        if not stamp or self.ends_before(stamp):
            return False
        return _end(stamp) >= self.since


@dataclass(frozen=True)
class FactQuery:
    entities: tuple[str, ...] = ()  # none means all facts
    direction: Direction = "both"
    period: Period = Period()
    only_changes: bool = False  # facts that began or ended in the period, not all that held in it
    access: Access = Access()  # noqa: RUF009 - frozen

    @cached_property
    def entity_ids(self) -> frozenset[str]:
        return frozenset(map(entity_id, self.entities))

    def admits(self, fact: StoredFact) -> bool:
        if self.only_changes:
            in_time = self.period.holds(fact.valid_from) or self.period.holds(fact.valid_to)
        else:
            in_time = self.period.overlaps(fact.valid_from, fact.valid_to)
        return in_time and self._is_about(fact) and self.access.sees_fact(fact.source_wing)

    def _is_about(self, fact: StoredFact) -> bool:
        return (
            not self.entities
            or (self.direction != "incoming" and entity_id(fact.subject) in self.entity_ids)
            or (self.direction != "outgoing" and entity_id(fact.object) in self.entity_ids)
        )


def fact_state(valid_from: str | None, valid_to: str | None, now: datetime) -> FactState:
    clock = now.astimezone(UTC).replace(tzinfo=None).isoformat()
    if _start(valid_from) > clock:
        return "future"
    return "current" if _end(valid_to) > clock else "past"


def _start(valid_from: str | None) -> str:
    given = (valid_from or "")[: len(_FIRST_INSTANT)]
    return given + _FIRST_INSTANT[len(given) :]


def _end(valid_to: str | None) -> str:
    """The core's rule: an end date includes its day, and an end instant is excluded."""
    if valid_to and "T" in valid_to:
        return valid_to[: len(_FIRST_INSTANT)]
    return (valid_to or "") + AFTER_ALL_TIMES
