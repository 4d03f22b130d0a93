"""Logs whose entries have no dated headings: a list of dated lines, or a "Date" in each section."""

import re
from itertools import pairwise

from app.documents.markup import DATE, LINE_AS_HEADING, Heading, Markup

LEAST_SHARE_OF_LOG = 0.5  # with less, the lines are rather a timeline or a list of deadlines

# After a bullet, org-mode's stars or a bracket. `written_date` decides whether it is a date.
_DATED_LINE = re.compile(
    r"""^[-+*]*+[ ]?[*_\[<]{0,4}+
    (?P<date> \d{1,4}[-/.]\d\d?[-/.]\d{2,4}(?!\d) | \d\d?\.?[ ]\w{3,9}[ ]\d{4}
            | \w{3,9}[ ]\d\d?\w{0,2},[ ]\d{4} )""",
    re.MULTILINE | re.VERBOSE,
)
_NEXT_LINE = re.compile(r"[^\n]*+\s*\n")


def with_entry_lines(text: str, markup: Markup, start: int) -> list[Heading]:
    """The headings, with one for each such entry if the document is a log of them."""
    headings = {one.line_start: one for one in markup.headings}
    entries = _dated_sections(text, markup.headings) or [
        Heading(LINE_AS_HEADING, line.start(), line.span("date"), needs_date=True)
        for line in _DATED_LINE.finditer(text, start)
        if line.start() not in headings and not markup.is_code(line.start())
    ]
    if len(entries) < 2:
        return markup.headings
    by_start = {one.line_start: one for one in entries}
    starts = sorted({*headings, *by_start, len(text)})
    in_entries = sum(end - at for at, end in pairwise(starts) if at in by_start)
    if in_entries < LEAST_SHARE_OF_LOG * (len(text) - start):
        return markup.headings
    return [one for _, one in sorted((headings | by_start).items())]


def _dated_sections(text: str, headings: list[Heading]) -> list[Heading]:
    """The headings that have a "Date" line right below. The span of each is then that date."""
    found = []
    for heading in headings:
        below = _NEXT_LINE.match(text, heading.span[1])
        if below and (line := DATE.match(text, below.end())) and line["inline"]:
            found.append(heading._replace(span=line.span("inline")))
    return found if len(found) > 1 else []
