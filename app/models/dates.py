"""Dates as callers give them, and the two kinds of range that the palace keeps.

The hub stores times as ISO 8601 text, which sorts as time does, so ranges are held as text too.
"""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Literal, Self

from app.models.errors import quote

Zone = tzinfo | None  # None is the system's zone, as in `datetime.astimezone`
FactState = Literal["current", "past", "future"]

_MOMENT = re.compile(
    r"""(?: (\d{4}) [-/.] (\d\d?) [-/.] (\d\d?) | (\d{4}) (\d\d) (\d\d) )
        (?: [T\ ] (?P<clock> \d\d (?: :?\d\d (?: :?\d\d (?: [.,]\d+ )? )? )? )
            # An unencoded + reaches us as a space.
            (?: \ ?(?: Z | UTC ) | \ ?(?P<offset> [-+\ ] \d\d (?: :?[0-5]\d )? ) )? )?""",
    re.VERBOSE | re.ASCII,
)
_YEAR_LAST = re.compile(r"\d\d?[-/.]\d\d?[-/.]\d{2,4}\b")
_FORMS = "2026-09-01, 2026-09-01T22:30 or 2026-09-01T22:30:00+02:00"
_FIRST_INSTANT = "0000-01-01T00:00:00"
AFTER_ALL_TIMES = "~"  # sorts after every digit and T


def in_zone(moment: datetime, zone: Zone) -> datetime:
    """A time with no offset is read in `zone`; one with an offset is converted to it."""
    if moment.tzinfo is None and zone is not None:
        return moment.replace(tzinfo=zone)
    return moment.astimezone(zone)


def read_timestamp(stored: str | None, zone: Zone) -> datetime | None:
    try:
        return in_zone(datetime.fromisoformat(stored or ""), zone)
    except (ValueError, OverflowError):
        return None


@dataclass(frozen=True)
class Moment:
    instant: datetime  # in the hub's zone
    day: date | None  # set when the caller gave no time of day

    @classmethod
    def parse(cls, text: str, zone: Zone) -> Self:
        spelled = text.strip().upper()
        found = _MOMENT.fullmatch(spelled)
        if found is None:
            doubt = "day and month could be either way round, so " * bool(_YEAR_LAST.match(spelled))
            raise ValueError(f"cannot be {quote(text)}: {doubt}write it like {_FORMS}")
        offset = (found["offset"] or "").replace(" ", "+") or "Z" * spelled.endswith(("Z", "UTC"))
        try:
            day = date(*(int(part) for part in found.groups()[:6] if part))
            clock = time.fromisoformat((found["clock"] or "00") + offset)
        except ValueError:
            raise ValueError(f"cannot be {quote(text)}: there is no such date or time") from None
        if not 1000 <= day.year <= 9998:
            raise ValueError("must be in a year from 1000 to 9998")
        return cls(in_zone(datetime.combine(day, clock), zone), None if found["clock"] else day)

    def hub_clock(self) -> str:
        """As drawers are stamped. Midnight is the bare date, which sorts first in its day."""
        return self.instant.replace(tzinfo=None).isoformat().removesuffix("T00:00:00")

    def graph_clock(self) -> datetime:
        """As facts are stamped: in UTC, but a calendar date stays that date."""
        if self.day:
            return datetime.combine(self.day, time.min)
        return self.instant.astimezone(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Window:
    """Filing times from `since` up to `before`, on the hub's clock."""

    since: str | None = None
    before: str | None = None

    @classmethod
    def between(cls, since: Moment | None, before: Moment | None) -> Self:
        return cls(since.hub_clock() if since else None, before.hub_clock() if before else None)

    def __bool__(self) -> bool:
        return bool(self.since or self.before)

    def holds(self, filed_at: str) -> bool:
        if not filed_at[:1].isdigit():
            return not self
        return (self.since or "") <= filed_at < (self.before or AFTER_ALL_TIMES)


@dataclass(frozen=True)
class Period:
    """Time from `since` up to `before`, on the knowledge graph's clock."""

    since: str = ""
    before: str = AFTER_ALL_TIMES

    @classmethod
    def between(cls, since: Moment | None, before: Moment | None) -> Self:
        return cls(
            since.graph_clock().isoformat() if since else "",
            before.graph_clock().isoformat() if before else AFTER_ALL_TIMES,
        )

    @classmethod
    def at(cls, moment: Moment) -> Self:
        start = moment.graph_clock()
        length = timedelta(days=1) if moment.day else timedelta(microseconds=1)
        return cls(start.isoformat(), (start + length).isoformat())

    def ends_before(self, valid_from: str | None) -> bool:
        return _start(valid_from) >= self.before

    def overlaps(self, valid_from: str | None, valid_to: str | None) -> bool:
        return not self.ends_before(valid_from) and _end(valid_to) > self.since


def fact_state(valid_from: str | None, valid_to: str | None, now: datetime) -> FactState:
    clock = now.astimezone(UTC).replace(tzinfo=None).isoformat()
    if _start(valid_from) > clock:
        return "future"
    return "current" if _end(valid_to) > clock else "past"


def _start(valid_from: str | None) -> str:
    given = (valid_from or "")[: len(_FIRST_INSTANT)]
    return given + _FIRST_INSTANT[len(given) :]


def _end(valid_to: str | None) -> str:
    """The core's rule: an end date includes its day, an end instant is excluded."""
    if valid_to and "T" in valid_to:
        return valid_to[: len(_FIRST_INSTANT)]
    return (valid_to or "") + AFTER_ALL_TIMES
