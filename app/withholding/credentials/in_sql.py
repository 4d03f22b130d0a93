"""Passwords in the rows of an INSERT or of PostgreSQL's COPY, as a database's dump has them."""

import re
from collections.abc import Iterator

from app.withholding.credentials.languages import PASSWORD_WORDS
from app.withholding.credentials.rules import Rule, text_before
from app.withholding.credentials.secret_values import is_placeholder

_MAX_COLUMNS_CHARS = 400
_MAX_ROWS_CHARS = 1_000
_MIN_PASSWORD_CHARS = 6

_COLUMN_NAMES = (*PASSWORD_WORDS, "pwd")
_COLUMN = "|".join(map(re.escape, _COLUMN_NAMES))
# From a column's name to the rows. The first must have a quoted value, which code seldom has.
_UP_TO_ROWS = r"""
    s? [`"\]]? (?: ,[\w\s,`"\[\]]{1,400}+ )? \s{0,9}+ \) \s{0,9}+
    (?: values \s{0,9}+ (?= \Z | \( (?: [^()'] | \([^()]{0,80}+\) ){0,200}+ (?:'|\Z) )
      | from[ ]stdin; )
"""
_HEADING = re.compile(rf"(?:{_COLUMN}) {_UP_TO_ROWS}", re.IGNORECASE | re.VERBOSE)
_CUT_HEADING = re.compile(
    r"(?:INSERT INTO|insert into|COPY) [^()\n]{1,80}\([^()]{0,400}?"
    rf"(?i:(?:{_COLUMN})[^()]{{0,400}}+(?:\)[\w\s]{{0,12}})?|\bp[asword]{{0,6}})\Z"
)
_ROW = re.compile(r"\((?:'[^']*+'|\([^()]*+\)|[^()'])*+")
_ROWS = re.compile(rf"(?:{_ROW.pattern}(?:\)\s*+,\s*+)?)*+")
# Its group is empty for a value that is not quoted.
_VALUE = re.compile(r"\s*+(?:'((?:[^']|'')*+)'|(?:\([^()]*+\)|[^,])++)")


def starts_of_rows(text: str) -> Iterator[int]:
    """Where the rows begin, for each statement that has a column of passwords."""
    return (heading.end() for heading in _HEADING.finditer(text))


def ends_in_heading(text: str) -> bool:
    """Whether the text breaks off between the start of such a column's name and the rows."""
    return _CUT_HEADING.search(text) is not None


def _loads_password(word: str, found: re.Match[str]) -> bool:
    """A value in that column is a password, whatever it looks like."""
    column = text_before(word, found, _MAX_COLUMNS_CHARS).rpartition("(")[2].count(",")
    rest = found.string[found.end() : found.end() + _MAX_ROWS_CHARS]
    if found[0].endswith(";"):  # COPY has tabs between values, and ends at a line of \.
        rows = [line.split("\t") for line in rest.partition("\n\\.")[0].splitlines()]
    else:
        rows = [_VALUE.findall(row, 1) for row in _ROW.findall(_ROWS.findall(rest)[0])]
    values = (row[column] for row in rows if column < len(row))
    return any(len(one) >= _MIN_PASSWORD_CHARS and not is_placeholder(one) for one in values)


RULES = [Rule(_COLUMN_NAMES, _UP_TO_ROWS, _loads_password)]
