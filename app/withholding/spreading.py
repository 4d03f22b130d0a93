"""Withholds an opted-out file or exchange, or a table of passwords, in all of its drawers.

Each mined drawer gets marks from its own text. `spread` then goes through a document's marks in
order, so it needs no text: the extension keeps the marks in its catalog.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import dropwhile, pairwise
from typing import Any

from app.documents.joints import CHUNK_CHARS, OVERLAP_CHARS
from app.rules.stored import chunk_index, is_fragment, is_mined, names_code
from app.withholding.credentials import cut_tables, holds_credential, in_sql

EDGE_CHARS = 100
_SOME_PASSWORD = "Tulip2931xq"

# Mining puts "> " before the user's turns, and a sweep puts the role before each message.
_SPEAKER = r"(?:> ?|USER: |ASSISTANT: )?[ \t\ufeff]*+"
_TAG = r"(?:<!--[ ]?)?\\?\[no-memory\\?\](?:[ ]?-->)?"  # editors may escape the brackets
_MARKER = rf"(?:{_SPEAKER}{_TAG}[^\S\r\n]*+(?:[\r\n]|\Z)|(?:> ?|USER: ){_TAG})"
_ANY_MARKER = re.compile(r"\[no-memory", re.IGNORECASE)
_MARKER_FIRST = re.compile(rf"[\s\ufeff]*+{_SPEAKER}{_TAG}", re.IGNORECASE)
# Front matter has to be first in a note, so the marker may stand below that.
_BELOW_FRONT_MATTER = re.compile(rf"\n(?:---|\+\+\+)[ \t\r]*\n\s*+{_TAG}", re.IGNORECASE)
# The core joins a very short exchange to the drawer before it, so the marker can be on any line.
_MARKER_ON_A_LINE = re.compile(rf"^{_MARKER}", re.IGNORECASE | re.MULTILINE)
# The core's hooks write a diary entry that quotes the start of each recent turn.
_MARKER_IN_CHECKPOINT = re.compile(rf"(?:\|recent:|\|){_SPEAKER}{_TAG}", re.IGNORECASE)
# A turn has its reply on the next line. After a quotation comes a blank line, nothing, or the rest
# of a sentence.
_QUOTATION = re.compile(r">[^\n]{0,600}+(?:\n[ \t\r]*\n|\Z|\n(?:which|and|but|so|because) )")
_LINE_UNDER_ANOTHER = re.compile(r"\S[ \t\r]*\n(?![ \t\r]*\n)")
_ANNOUNCES_QUOTATION = re.compile(r"\b(?:wrote|writes|said|says|reads)(?: \w+){0,3}\.?\Z")


class Mark:
    """Each is one bit of the number that `marks_of` returns."""

    OPTS_OUT_FILE = 1
    OPTS_OUT_EXCHANGE = 2
    OPENS_TABLE = 4  # it ends within a table that has a column of passwords
    OPENS_TURN = 8
    RUNS_ON = 16  # what follows belongs to the same turn or reply, even if it starts with ">"
    STARTS_WITH_ROWS = 32
    HAS_ONLY_ROWS = 64
    NAMES_SECRET = 128  # it ends in words such as "the password is"
    STARTS_WITH_VALUE = 256
    # A reply starts right under the last line of its turn. Until a drawer has two lines with no
    # blank one between, an opted-out turn is therefore still going on.
    MAY_HAVE_REPLY = 512
    EXPECTS_QUOTATION = 1024  # by how it ends, a ">" after it is a quotation and no new turn

    SPREADING = OPTS_OUT_FILE | OPTS_OUT_EXCHANGE | OPENS_TABLE | NAMES_SECRET


class Reason:
    """Why a drawer is withheld, as bits. It is 0 for one that is not."""

    SECRET = 1
    OPTED_OUT = 2
    UNREADABLE = 4  # stored in a form that the core cannot decode. No setting serves these.


def opts_out(text: str, metadata: Mapping[str, Any]) -> bool:
    """Whether this drawer itself has the `[no-memory]` marker."""
    if not _ANY_MARKER.search(text):  # the quick way out
        return False
    if is_fragment(metadata):
        return _MARKER_ON_A_LINE.search(text) is not None
    if text.startswith("CHECKPOINT:"):
        return _MARKER_IN_CHECKPOINT.search(text) is not None
    return bool(_MARKER_FIRST.match(text) or _BELOW_FRONT_MATTER.search(text))


def marks_of(text: str, metadata: Mapping[str, Any], reason: int) -> int:
    """`reason` is why the drawer is withheld by its own text, if it is."""
    if not is_mined(metadata):
        return 0
    in_transcript = is_fragment(metadata)
    marks = _table_marks(text, metadata, holds_secret=bool(reason))
    if is_opted_out := bool(reason & Reason.OPTED_OUT):
        is_first_line = not chunk_index(metadata) and _MARKER_FIRST.match(text)
        if is_first_line and (not in_transcript or text.lstrip("\ufeff \t\r\n").startswith("[")):
            marks |= Mark.OPTS_OUT_FILE
        elif in_transcript:
            marks |= Mark.OPTS_OUT_EXCHANGE
        elif _BELOW_FRONT_MATTER.search(text):
            marks |= Mark.OPTS_OUT_FILE
    return marks | _turn_marks(text, metadata, is_opted_out) if in_transcript else marks


def _table_marks(text: str, metadata: Mapping[str, Any], *, holds_secret: bool) -> int:
    path, in_transcript = str(metadata["source_file"]), is_fragment(metadata)
    overlap = 0 if in_transcript else OVERLAP_CHARS
    is_all_rows = path.lower().endswith((".csv", ".tsv"))
    # A quotation mark may open a cell or be part of a password, so both readings count.
    readings = {text}
    if is_all_rows:  # some programs on Windows write a blank line after each row
        readings.add(cut_tables.with_a_line_for_each_row(text.replace("\n\n", "\n")))
    elif in_transcript or not names_code(path):
        readings.add(cut_tables.with_a_line_for_each_row(text))
    is_all_rows |= in_sql.lies_within_rows(text, overlap)
    marks = is_all_rows * (Mark.STARTS_WITH_ROWS | Mark.HAS_ONLY_ROWS)
    for rows in readings:
        is_open = cut_tables.leaves_table_open(rows, overlap, holds_secret=holds_secret)
        marks |= is_open * Mark.OPENS_TABLE
        marks |= cut_tables.starts_with_rows(rows) * Mark.STARTS_WITH_ROWS
        marks |= cut_tables.has_only_rows(rows, overlap) * Mark.HAS_ONLY_ROWS
    return marks


def _turn_marks(text: str, metadata: Mapping[str, Any], is_opted_out: bool) -> int:
    if metadata.get("ingest_mode") == "sweep":
        is_turn = text.startswith("USER: ") and not text.startswith("USER: [tool_result")
        return is_turn * Mark.OPENS_TURN | Mark.MAY_HAVE_REPLY
    # The core starts a drawer at a Markdown quotation too. In a transcript that was plain text to
    # begin with, the form says nothing, since a blank line may follow every turn.
    was_json = str(metadata.get("source_file")).endswith((".jsonl", ".json"))
    is_turn = text.startswith(">") and not (was_json and _QUOTATION.match(text))
    markers = _MARKER_ON_A_LINE.finditer(text) if is_opted_out else ()
    after_marker = max((marker.end() for marker in markers), default=0)
    may_have_reply = not was_json or _LINE_UNDER_ANOTHER.search(text, after_marker) is not None
    expects_quotation = was_json and _expects_quotation(text)
    runs_on = text.endswith((":", " ", "\n")) or len(text) == CHUNK_CHARS
    # A conversation's drawers do not overlap, so a cut can part a password from its name.
    names_secret = runs_on and holds_credential(text[-EDGE_CHARS:] + _SOME_PASSWORD)
    has_value = not is_turn and holds_credential(f"The password is {text[:EDGE_CHARS]}")
    return (
        is_turn * Mark.OPENS_TURN
        | runs_on * Mark.RUNS_ON
        | names_secret * Mark.NAMES_SECRET
        | has_value * Mark.STARTS_WITH_VALUE
        | may_have_reply * Mark.MAY_HAVE_REPLY
        | expects_quotation * Mark.EXPECTS_QUOTATION
    )


def _expects_quotation(text: str) -> bool:
    last_line = text.rpartition("\n")[2]
    if last_line.startswith("```"):  # a block of code that has just begun
        return last_line != "```" or (text.startswith(">") and text.count("```") % 2 == 1)
    return last_line.startswith(">") or bool(_ANNOUNCES_QUOTATION.search(last_line[-EDGE_CHARS:]))


def spread(marks: Sequence[int]) -> list[int]:
    """Takes the marks of a document's drawers in order, and gives a `Reason` for each drawer."""
    if any(mark & Mark.OPTS_OUT_FILE for mark in marks):
        return [Reason.OPTED_OUT] * len(marks)
    reasons: list[int] = []
    is_opted_out = is_table_open = awaits_reply = False
    for before, mark in zip([0, *marks], marks, strict=False):
        if _starts_exchange(before, mark) and not awaits_reply:
            is_opted_out = is_table_open = False
        if mark & Mark.OPTS_OUT_EXCHANGE:
            is_opted_out = awaits_reply = True
        awaits_reply &= not mark & Mark.MAY_HAVE_REPLY
        # An overlap can begin above the heading, and then that drawer opens the table again.
        goes_on = mark & (Mark.STARTS_WITH_ROWS | Mark.OPENS_TABLE) or before & Mark.RUNS_ON
        if in_table := is_table_open and bool(goes_on):
            reasons[-1] |= Reason.SECRET
        is_secret = in_table or bool(before & Mark.NAMES_SECRET and mark & Mark.STARTS_WITH_VALUE)
        reasons.append(is_opted_out * Reason.OPTED_OUT | is_secret * Reason.SECRET)
        is_table_open = bool(mark & Mark.OPENS_TABLE or (in_table and mark & Mark.HAS_ONLY_ROWS))
    return reasons


def needs_earlier(marks: Sequence[int], *, in_transcript: bool) -> bool:
    """Whether drawers before these could decide on the last one, the file's first aside."""
    from_a_reply = dropwhile(lambda mark: not mark & Mark.MAY_HAVE_REPLY, marks)
    if any(_starts_exchange(*pair) for pair in pairwise(from_a_reply)):
        return False
    in_rows = all(mark & Mark.HAS_ONLY_ROWS for mark in marks[:-1])
    return in_transcript or (in_rows and all(mark & Mark.STARTS_WITH_ROWS for mark in marks))


def _starts_exchange(before: int, mark: int) -> bool:
    return bool(mark & Mark.OPENS_TURN) and not before & (Mark.RUNS_ON | Mark.EXPECTS_QUOTATION)
