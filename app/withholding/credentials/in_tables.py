"""Secrets in tables: Markdown, CSV, a spreadsheet's paste, or what a database prints."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import takewhile

from app.withholding.credentials.languages import PASSWORD_WORDS
from app.withholding.credentials.password_words import (
    is_passphrase,
    is_reference,
    reads_like_password,
)
from app.withholding.credentials.rules import Rule, text_before
from app.withholding.credentials.secret_values import (
    could_be_secret,
    is_code,
    looks_random,
)

KEY_HEADINGS = ("secret", "token", "api key", "api_key", "apikey", "access key", "secret key")

_MAX_ROW_CHARS = 400
_MAX_TABLE_CHARS = 4_000
_MAX_HEADING_CHARS = 30
# The word must end its cell: a column of "password changed" or "password_hash" holds no password.
_END_OF_CELL = r"""
    s? (?: [ ]\([^()\n]{1,20}\) | [ ]?/[ ]?(?:pin|key|token) )? [*`":]{0,3}+
    (?= [ ]{0,80}+ (?: [|│\t\r\n] | </t[dh]> ) | [,;]\S | [ ]{2} )
"""
_BORDERS = "|│\t;,"
_RULE_LINE = re.compile(r"[-+=:|│─┼├┤┌┬┐\s]+")
_WIDE_GAP = re.compile(r" {2,}")
_HTML_BORDER = re.compile(r"</t[dh]>\s*<t[dh][^>]*>")
_HTML_ROW_END = re.compile(
    r"</t[dh]>\s*</tr>(?:\s*</?t(?:head|body)>)*(?:\s*<tr[^>]*>\s*<t[dh][^>]*>)?"
)


def _cells(row: str, border: str | None) -> list[str]:
    if border is None:
        return _WIDE_GAP.split(row.strip())
    return next(csv.reader([row], delimiter=border), [])


def _values_named_by(word: str, found: re.Match[str]) -> list[str]:
    """The cells below this one if it is in the table's first row, and otherwise the next cell."""
    before = text_before(word, found, 3 * _MAX_ROW_CHARS) + word
    after = found.string[found.pos : found.pos + _MAX_TABLE_CHARS]
    if "</t" in after:
        before, after = (_HTML_ROW_END.sub("\n", _HTML_BORDER.sub("|", t)) for t in (before, after))
    *above, start = before.splitlines()
    end, *below = after.splitlines()
    if len(row := start + end) > _MAX_ROW_CHARS:
        return []
    border = next((mark for mark in _BORDERS if mark in row), None)
    cells, column = _cells(row, border), len(_cells(start, border)) - 1
    is_sentence = border in (",", ";") and f"{border} " in row
    if len(cells) < 2 or is_sentence or len(cells[column].strip()) > _MAX_HEADING_CHARS:
        return []

    def rows_in(lines: Iterable[str]) -> Iterator[list[str]]:
        """A row may be short, since the text can end in the middle of it."""
        rows = (_cells(line, border) for line in lines if not _RULE_LINE.fullmatch(line))
        return takewhile(lambda other: max(column, 1) < len(other) <= len(cells), rows)

    is_pair = sum(bool(cell.strip()) for cell in cells) == 2
    values = cells[column + 1 : column + 2] if is_pair else []
    if len(next(rows_in(reversed(above)), [])) != len(cells):
        values += [other[column] for other in rows_in(below)]
    return values


def _is_password(cell: str) -> bool:
    is_one_word = " " not in cell and not is_reference(cell)
    return (
        (is_one_word and reads_like_password(cell))
        or looks_random(cell)
        or (is_one_word and is_passphrase(cell, quoted=False))
    )


def _names_secret(is_secret: Callable[[str], bool], word: str, found: re.Match[str]) -> bool:
    cells = (cell.strip(" `*") for cell in _values_named_by(word, found))
    return any(could_be_secret(cell) and is_secret(cell) for cell in cells)


def _is_key(cell: str) -> bool:
    return " " not in cell and looks_random(cell) and not is_code(cell)


RULES = [
    Rule(
        (*PASSWORD_WORDS, "pwd", "| pass", "| pw", ",pass"),
        _END_OF_CELL,
        partial(_names_secret, _is_password),
    ),
    Rule(
        KEY_HEADINGS,
        _END_OF_CELL,
        partial(_names_secret, _is_key),
    ),
]
