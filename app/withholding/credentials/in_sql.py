"""Passwords in the rows of an INSERT or of PostgreSQL's COPY, as dumps and seed files have them."""

import re
from collections.abc import Iterator

from app.withholding.credentials.languages import PASSWORD_WORDS
from app.withholding.credentials.password_words import reads_like_password
from app.withholding.credentials.rules import Rule, text_before
from app.withholding.credentials.secret_values import could_be_secret

_MAX_COLUMNS_CHARS = 800
_MAX_ROWS_CHARS = 1_000

_COLUMN_NAMES = (*PASSWORD_WORDS, "pwd", "pass")
_COLUMN = "|".join(map(re.escape, _COLUMN_NAMES))
# White space and comments, and the line numbers or signs that a tool puts before each line.
_GAP = r"(?: --[^\n]{0,200}+ | [^a-z()=.;] ){0,200}+"
# From a column's name to the rows. The first must have a quoted value, which code seldom has.
_AFTER_COLUMN = rf"""
    s? [`"\]]? (?: \s{{0,40}}+ ,[^()]{{1,800}}+ | {_GAP} ) \) {_GAP}
    (?: values {_GAP}
        (?= \Z | \( (?: [^()'"] | \([^()'"]{{0,80}}+\) ){{0,400}}+ (?: \(?['"] | \Z ) )
      | from[ ]stdin; )
"""
# Most dumps name no columns in an INSERT, so only the table's name hints at passwords.
_TABLE_OF_LOGINS = rf"""
    [\w.`"\[\]]{{0,40}}? (?:user|account|login|admin|member|customer|credential|passw)
    [\w`"\]]{{0,20}}+ \s{{1,40}}+ values {_GAP} (?=\()
"""
_FLAGS = re.IGNORECASE | re.VERBOSE
_HEADING = re.compile(rf"(?:{_COLUMN}) {_AFTER_COLUMN}", _FLAGS)
_HEADING_WITHOUT_COLUMNS = re.compile(rf"insert[ ]into[ ] {_TABLE_OF_LOGINS}", _FLAGS)
_CUT_HEADING = re.compile(
    r"(?:INSERT INTO|insert into|COPY) [^()\n]{1,80}\([^()]{0,400}?"
    rf"(?i:(?:{_COLUMN})[^()]{{0,400}}+(?:\)[^()]{{0,40}})?|\bp[asword]{{0,6}})\Z"
)
# An escaped apostrophe, as in O\'Brien, has lost its backslash by the time that a rule sees it.
_QUOTED = re.compile(r"""'(?:[^']|''|\b'\b)*+'|"[^"]*+\"""")
_CALL = rf"\((?:{_QUOTED.pattern}|\([^()]*+\)|[^()])*+\)"
_ROW = re.compile(rf"\((?:{_QUOTED.pattern}|{_CALL}|[^()])*+")
_VALUE = re.compile(rf"(?:{_QUOTED.pattern}|{_CALL}|[^,])++")
_BETWEEN_ROWS = re.compile(rf"\) {_GAP} \(", _FLAGS)
# Rows end at a semicolon, or at a line's end if no row follows. After a comma, they end only at a
# blank line, since one row may span several lines.
_END_OF_ROWS = re.compile(
    rf"\) [ ]*+ (?: ; \s | (?: \r?\n | ,[ \r]*+\n[ \r]*+\n ) (?! {_GAP} (?: \( | \Z ) ) )", _FLAGS
)


def leaves_rows_open(text: str, overlap: int, *, holds_secret: bool) -> bool:
    """Whether a statement that has a column of passwords may go on in the next drawer."""
    headings = [*_HEADING.finditer(text)]
    headings += _HEADING_WITHOUT_COLUMNS.finditer(text) if holds_secret else ()
    return any(not _has_ended(text, heading, overlap) for heading in headings)


def lies_within_rows(text: str, overlap: int) -> bool:
    """Whether a drawer lies within an INSERT. Blank lines and comments do not end one."""
    has_rows = ")," in text and "'" in text and _BETWEEN_ROWS.search(text) is not None
    return has_rows and not _END_OF_ROWS.search(text, 0, len(text) - overlap)


def ends_in_heading(text: str) -> bool:
    """Whether the text breaks off between the start of such a column's name and the rows."""
    return _CUT_HEADING.search(text) is not None


def _has_ended(text: str, heading: re.Match[str], overlap: int) -> bool:
    unrepeated = text[heading.end() : len(text) - overlap]
    return "\n\\." in unrepeated if _is_copy(heading) else bool(_END_OF_ROWS.search(unrepeated))


def _is_copy(heading: re.Match[str]) -> bool:
    return heading[0].endswith(";")


def _rows(heading: re.Match[str]) -> Iterator[list[str]]:
    """Yields the values of each row that follows the heading."""
    rest = heading.string[heading.end() : heading.end() + _MAX_ROWS_CHARS]
    if _is_copy(heading):
        yield from (line.split("\t") for line in rest.partition("\n\\.")[0].splitlines())
        return
    at = 0
    while row := _ROW.match(rest, at):
        yield list(map(_quoted_text, _VALUE.findall(row[0], 1)))
        # In a program, a double quote after a row ends the string that holds the statement.
        if not (gap := _BETWEEN_ROWS.match(rest, row.end())) or '"' in gap[0]:
            return
        at = gap.end() - 1


def _quoted_text(value: str) -> str:
    """Takes the text out of 'a', N'a' or crypt('a', ...). It is empty if nothing is quoted."""
    is_variable = ":'" in value[:3]  # as psql writes one
    return found[0][1:-1] if not is_variable and (found := _QUOTED.search(value)) else ""


def _fills_the_column(word: str, heading: re.Match[str]) -> bool:
    """A value in that column is a password, whatever it looks like."""
    before = text_before(word, heading, _MAX_COLUMNS_CHARS)
    if word.lower() == "pass" and before[-1:].isalpha():  # as in "bypass"
        return False
    column = before.rpartition("(")[2].count(",")
    return any(could_be_secret(row[column]) for row in _rows(heading) if column < len(row))


def _has_a_password(_: str, heading: re.Match[str]) -> bool:
    values = (value for row in _rows(heading) for value in row if " " not in value)
    return any(could_be_secret(value) and reads_like_password(value) for value in values)


RULES = [
    Rule(_COLUMN_NAMES, _AFTER_COLUMN, _fills_the_column),
    Rule(["insert into "], _TABLE_OF_LOGINS, _has_a_password),
]
