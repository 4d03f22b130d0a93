"""Finds the headings, tags, title and status in a document's text. Each is given by its place,
so that the index need keep no text."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from typing import NamedTuple

from app.documents.front_matter import FrontMatter
from app.matching.forms import Span

MAX_LABEL_CHARS = 200
HEADER_CHARS = 2_000  # a record states its date and status this near its top
LINE_AS_HEADING = 7  # the level of a line that may be a date by itself, below Markdown's six

_MARKUP = re.compile(
    r"""^(?: [ \t]*(?P<fence>```++|~~~++)(?P<language>[^`\n]*+)$
          | \ufeff?(?:(?:-[ ])?(?P<hashes>\#{1,6})[ \t]++|(?=\w[^\n]{0,200}+\n===+[ \t\r]*$))
            (?P<heading>[^\n]*[^\s\#]\#*)
          # Dashes also serve as a separator, so this line must stand alone and be no sentence.
          | (?:\A|(?<=[\n-]\n)|(?<=[\n-]\r\n))(?=[\w\[`][^\n]{0,200}+\n---+[ \t\r]*$)
            (?P<underlined>(?=[^\n]*\d{4})[^\r\n]++)(?<![.!?])
          | [*_]{0,2}(?P<line>(?=[^\n]{0,30}\d{4})[^\W_][\w ,./-]{7,35}?):?[*_]{0,2}:?[ \t\r]*$ )
      | `[^`\n]{1,200}`
      | \#(?<!\S\#)(?P<tag>[^\s!-,.:-@\[-^`{-~\u3000-\u303f\uff00-\uff20]{1,100})""",
    re.MULTILINE | re.VERBOSE,
)
# A number, a colour, or a directive of C.
_NO_TAG = re.compile(r"[\d/-]+|(?=.*\d)(?:[\da-f]{3}){1,2}|f{3,6}|include|define|ifn?def", re.I)
_LABELLED = r"""^\ufeff?[-*>|\ \t]*+[*_]*+(?:{0})[*_]*[\ \t]*[:|][*_\ \t]*(?P<inline>[^\s|][^\n|]*)
    | ^\#{{1,6}}[\ \t]+(?:{0}):?[\ \t\r]*\n\s*(?P<below>[^\s\#][^\n]*)"""
_STATUS = r"status(?![^\n]*\n\|[\ :]*-|:\ \d{3}\b)"  # but not a column's head, or HTTP's
STATUS, DATE = (
    re.compile(_LABELLED.format(names), re.MULTILINE | re.VERBOSE | re.IGNORECASE)
    for names in (_STATUS, r"date|created|decided|written|decision\ date|datum|fecha")
)
# "Partly superseded" still holds, and "Supersedes" is said of another record.
_NO_LONGER_HOLDS = re.compile(
    r"(?:[\W\d]|accepted|approved)*(?:superseded|deprecated|rejected|withdrawn|obsolete)"
    r"(?! (?:alternative|option))",
    re.IGNORECASE,
)
_LINE_OF_SECTION = re.compile(r"[^\n]*+\s*+(?P<words>[^\s#][^\n]*)")


class Heading(NamedTuple):
    level: int
    line_start: int
    span: Span  # of its words
    needs_date: bool = False  # the line counts as a heading only if it gives a date

    @property
    def may_be_title(self) -> bool:
        """A note that is named by its file has only the headings of sections, such as "To do"."""
        return self.level == 1 or (self.line_start == 0 and not self.needs_date)


class Markup(NamedTuple):
    headings: list[Heading]
    tags: list[tuple[Span, str]]
    fences: list[int]  # where each block of code starts, and where it ends

    def is_code(self, at: int) -> bool:
        return bisect_right(self.fences, at) % 2 == 1


def markup_of(text: str, front_matter: FrontMatter) -> Markup:
    """Code is passed over, since a # means something else there."""
    found = Markup([], [((0, front_matter.end), tag) for tag in front_matter.tags], [])
    fence = ""
    for mark in _MARKUP.finditer(text, front_matter.end):
        if (run := mark["fence"]) and run.startswith(fence):
            if not (mark["language"].strip() if fence else _underlines_a_line(mark)):
                fence = "" if fence else run
                found.fences.append(mark.start())
        elif fence:
            continue
        elif heading := _heading(mark):
            found.headings.append(heading)
            tags = _MARKUP.finditer(text, *heading.span)
            found.tags.extend((tag.span(), tag["tag"]) for tag in tags if _is_tag(tag))
        elif _is_tag(mark):
            found.tags.append((mark.span(), mark["tag"]))
    return found


def labelled(label: re.Pattern[str], text: str, start: int, markup: Markup) -> Iterator[Span]:
    """The values of lines such as "Status: accepted", and of sections with such a heading."""
    for found in label.finditer(text, start, start + HEADER_CHARS):
        at, end = found.span("inline") if found["inline"] else _last_word(text, found)
        if not markup.is_code(at):
            yield at, at + len(text[at:end][:MAX_LABEL_CHARS].rstrip(" \t\r*_"))


def no_longer_holds(status: str) -> bool:
    return _NO_LONGER_HOLDS.match(status) is not None


def _last_word(text: str, section: re.Match[str]) -> Span:
    """A section's first line, unless a later one says that the record has ended since."""
    at = section.start("below")
    while line := _LINE_OF_SECTION.match(text, at, section.endpos):
        if no_longer_holds(line["words"]):
            return line.span("words")
        at = line.start("words")
    return section.span("below")


def field_span(name: str, text: str, front_matter: FrontMatter) -> Iterator[Span]:
    """Where a field's value stands, unless YAML's escapes have changed it."""
    for value in front_matter.texts(name)[:1]:
        field = re.search(rf"^{name}[ \t]*:", text[: front_matter.end], re.I | re.M)
        if field and (at := text.find(value, field.end(), front_matter.end)) >= 0:
            yield at, at + min(len(value), MAX_LABEL_CHARS)


def _heading(mark: re.Match[str]) -> Heading | None:
    if mark["heading"]:
        level = len(mark["hashes"] or "#")  # one that is underlined with = has none
        return Heading(level, mark.start(), mark.span("heading"))
    if mark["underlined"]:
        return Heading(2, mark.start(), mark.span("underlined"), needs_date=True)
    if mark["line"]:
        return Heading(LINE_AS_HEADING, mark.start(), mark.span("line"), needs_date=True)
    return None


def _underlines_a_line(fence: re.Match[str]) -> bool:
    """reStructuredText underlines a heading with as many tildes as it has characters."""
    run, at = fence["fence"], fence.start()
    above = fence.string[max(at - len(run) - 3, 0) : at].splitlines()
    return run.startswith("~~~~") and len("".join(above[-1:])) == len(run)


def _is_tag(mark: re.Match[str]) -> bool:
    return bool(mark["tag"]) and not _NO_TAG.fullmatch(mark["tag"])
