"""The dates of a document's headings, such as those of a journal that is kept in one file."""

import re
from collections.abc import Iterator
from datetime import date
from itertools import accumulate, pairwise
from typing import NamedTuple

from app.documents.markup import LINE_AS_HEADING, MAX_LABEL_CHARS, Heading
from app.matching.date_words import WrittenDate, written_date

DAYS_IN_YEAR = 366
LEAP_YEAR = 2000  # has every day that a heading can name
OUT_OF_ORDER_DAYS = 20  # a step back by up to this is a slip, and not nearly a year on
SAME_DAY_WITHIN = 3

# Before a date that opens its heading there is at most a weekday, in any language.
_OPENING = re.compile(r"[\W_]*(?:(?:mon|tue|wed|thu|fri|sat|sun)\w*\W+|[^\W\d]+\.?, )?", re.I)
# "Migrate by 2026-03-01" says when something is due, and not when it was written.
_ABOUT_A_DAY = re.compile(
    r"\b(?:by|for|until|till|before|after|since|from|to|due|deadline|target|on)\W*$", re.IGNORECASE
)


class Section(NamedTuple):
    """From its heading on, the text has this day, or else the file's own."""

    heading: Heading
    is_dated: bool  # by its heading or one above that
    day: date | None  # None also where the year cannot be told


class Anchor(NamedTuple):
    """What is known of the file, which gives a year to headings that have none."""

    own_day: date | None  # the file's
    year_in_name: int | None
    latest: date  # going by the file's mtime, no entry was written after this
    last_possible: date  # a later day is a plan, and dates nothing
    is_stated: bool  # the file itself says which day it is from


def sections_of(text: str, headings: list[Heading], anchor: Anchor) -> Iterator[Section]:
    """A section for each heading at which the date changes."""
    words = [text[slice(*one.span)][:MAX_LABEL_CHARS] for one in headings]
    written = _read_alike(list(map(_date_of, words, (one.level for one in headings))))
    entries = dict(_entries(headings, written))
    days = dict(zip(entries, _with_years(list(entries.values()), anchor), strict=True))
    days = {at: day for at, day in days.items() if not (day and day > anchor.last_possible)}
    # In a file with a date of its own, a lone "Next meeting: 2026-02-17" dates nothing.
    if anchor.is_stated and len(days) == 1:
        days = {at: day for at, day in days.items() if _opens(words[at], entries[at])}
    days |= {at: None for at, one in enumerate(written) if one and one.is_ambiguous}
    # A log that is kept by the month names no day, but it was not all written on the file's own.
    months = [at for at, one in enumerate(written) if one and one.month and not one.day]
    days |= dict.fromkeys(months if months[1:] else ())
    above: list[tuple[int, date | None]] = []  # the dated headings that are open, with their levels
    for at, heading in enumerate(headings):
        if at not in days and heading.needs_date:
            continue
        still_open = [one for one in above if one[0] < heading.level]
        if at in days or still_open != above:
            above = [*still_open, (heading.level, days[at])] if at in days else still_open
            yield Section(heading, bool(above), above[-1][1] if above else None)


def _read_alike(written: list[WrittenDate | None]) -> list[WrittenDate | None]:
    """If a file has 25/3/2026, its 4/5/2026 has the day first too."""
    orders = {one.shows_day_first for one in written if one} - {None}
    return [one and one.as_read(True in orders) for one in written] if len(orders) == 1 else written


def _opens(words: str, found: WrittenDate) -> bool:
    return _OPENING.fullmatch(words, 0, found.start) is not None


def _date_of(words: str, level: int) -> WrittenDate | None:
    if (found := written_date(words)) is None:
        return None
    opens = _opens(words, found)
    closes = not any(map(str.isalpha, words[found.end :]))
    if level == LINE_AS_HEADING or not found.day:
        return found if opens and closes else None
    is_stamp = found.year and not _ABOUT_A_DAY.search(words, 0, found.start)
    return found if opens or is_stamp else None


def _entries(
    headings: list[Heading], written: list[WrittenDate | None]
) -> Iterator[tuple[int, WrittenDate]]:
    """The headings that name a day. One under "2025" or "March 2025" gets that year."""
    year, year_level = None, 0
    for at, (heading, found) in enumerate(zip(headings, written, strict=True)):
        if heading.level <= year_level:
            year = None
        if found and not found.day:
            year, year_level = found.year, heading.level
        elif found and found.in_year(found.year or LEAP_YEAR):
            yield at, found._replace(year=found.year or year)


def _with_years(entries: list[WrittenDate], anchor: Anchor) -> list[date | None]:
    if all(entry.year for entry in entries):
        return [entry.in_year(entry.year) for entry in entries]
    passed, is_newest_first = _years_passed(entries)
    known = (one.year - years for one, years in zip(entries, passed, strict=True) if one.year)
    ends = [(entries[at], passed[at]) for at in ((-1, 0) if is_newest_first else (0, -1))]
    first_year = next(known, None) or _first_year(*ends, anchor=anchor)
    days = []
    for entry, years in zip(entries, passed, strict=True):
        first_year = entry.year - years if entry.year else first_year
        days.append(entry.in_year(first_year and first_year + years))
    return days


def _years_passed(entries: list[WrittenDate]) -> tuple[list[int], bool]:
    """For each entry, its year less the first entry's, and whether the newest comes first."""
    days = [(entry.in_year(LEAP_YEAR) or date.min).toordinal() for entry in entries]
    steps = [after - before for before, after in pairwise(days)]
    back = sum(step % DAYS_IN_YEAR > DAYS_IN_YEAR / 2 for step in steps)
    sign = -1 if 2 * back > sum(map(bool, steps)) else 1
    turns = (-sign * ((sign * step + OUT_OF_ORDER_DAYS) // DAYS_IN_YEAR) for step in steps)
    return list(accumulate(turns, initial=0)), sign < 0


def _first_year(*ends: tuple[WrittenDate, int], anchor: Anchor) -> int | None:
    """Takes the oldest and the newest entry, each with its `_years_passed`. A file's own date is
    the day on which it was begun, unless it is that of its newest entry."""
    (oldest, oldest_years), (newest, newest_years) = ends
    if (own := anchor.own_day) is None:
        return anchor.year_in_name and anchor.year_in_name - oldest_years

    def days_after_own(entry: WrittenDate, year: int) -> int:
        return ((entry.in_year(year) or date.min) - own).days

    begun = own.year + (days_after_own(oldest, own.year) < -OUT_OF_ORDER_DAYS) - oldest_years
    ended = own.year - (days_after_own(newest, own.year) > OUT_OF_ORDER_DAYS) - newest_years
    from_oldest = abs(days_after_own(oldest, begun + oldest_years))
    from_newest = abs(days_after_own(newest, ended + newest_years))
    is_to_come = (newest.in_year(begun + newest_years) or date.min) > anchor.latest
    is_last_day = from_newest <= SAME_DAY_WITHIN and from_newest < from_oldest
    return ended if is_last_day or (is_to_come and from_oldest) else begun
