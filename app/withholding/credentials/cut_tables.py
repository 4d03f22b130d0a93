"""Tables with a column of passwords that mining has cut into several drawers.

Only the first drawer has the heading, so the others cannot be told by their own text.
"""

import re

from ahocorasick_rs import BytesAhoCorasick

from app.withholding.credentials import in_sql
from app.withholding.credentials.in_tables import KEY_HEADINGS
from app.withholding.credentials.languages import PASSWORD_WORDS

MAX_HEADING_CHARS = 400

_BORDERS = tuple(map(re.compile, (r"[|│]", r"(?<=\S)\t", ";", ",", r"(?<=\S) {2,}(?=\S)")))
# Matches a line up to a border between cells. One alternative for each kind of border is three
# times as quick as trying all kinds at each character.
_UP_TO_BORDER = r"(?:[^\n|│;,<]*+[|│;,<]|[^\n]*\t(?<=\S\t)|[^\n]* (?<=\S ) +\S)"
_RULE_LINE = r"[-+=:|│─┼├┤┌┬┐> ]{3,}\r?"
_END_OF_TABLE = re.compile(rf"\n(?!{_RULE_LINE}\n|{_UP_TO_BORDER})[^\n]*\n")
_ROW = re.compile(rf"{_UP_TO_BORDER}|{_RULE_LINE}\Z")
_ARGUMENTS = re.compile(r"[ \t][^|│]*, |[^|│]*, .*,\s*\Z")  # of a function, in code
_FIRST_LINES_HAVE_BORDER = re.compile(rf"(?:[^\n]*+\n)??{_UP_TO_BORDER}")
# A quoted cell of CSV. A cut may have taken its start or its end.
_IN_CELL = r'[^"]*+(?:""[^"]*+)*+'
_QUOTED_CELL = re.compile(rf'[,;\t]"{_IN_CELL}(?:"|\Z)')
_REST_OF_CELL = re.compile(rf'{_IN_CELL}(?<![,;\s])"(?=[,;\t\r\n]|\Z)')
# Commas and gaps are common in code and prose too, so there each cell must look like a label.
_CLEAR_BORDERS = _BORDERS[:2]
_LABEL = re.compile(r"(?:[\w#/.()'\x80-\U0010ffff-]*[\w#)?&/\x80-\U0010ffff](?: |\Z)){0,4}")
_DECORATION = re.compile(r"^\W+|[\s:?]+$")


def _cell_naming(*words: str) -> str:
    return rf"(?:[\w-]+[ _.-]){{0,2}}(?:{'|'.join(map(re.escape, words))})s?(?: \([^()]*\))?"


_PASSWORD = _cell_naming(*PASSWORD_WORDS, "pwd", "pass", "pw")
_PASSWORD_CELL = re.compile(_PASSWORD, re.IGNORECASE)
_KEY_CELL = re.compile(_cell_naming(*KEY_HEADINGS), re.IGNORECASE)
_HINTS = BytesAhoCorasick([word.encode() for word in ("pass", "pw", *PASSWORD_WORDS)])
_HTML_HEADING = re.compile(rf"<t[hd]\b[^<>]*>\s*{_PASSWORD}\s*</t[hd]>", re.IGNORECASE)


def with_a_line_for_each_row(text: str) -> str:
    """Makes spaces of the line breaks within quoted cells, such as a password manager's notes."""
    if '"' not in text:
        return text
    start = found.end() if (found := _REST_OF_CELL.match(text)) else 0
    rest = _QUOTED_CELL.sub(lambda cell: cell[0].replace("\n", " "), text[start:])
    return (f"{text[: start - 1]},".replace("\n", " ") if start else "") + rest


def starts_with_rows(text: str) -> bool:
    return _FIRST_LINES_HAVE_BORDER.match(text) is not None


def has_only_rows(text: str, overlap: int) -> bool:
    """`overlap` is how many of its last characters the next drawer repeats."""
    end, unrepeated = _END_OF_TABLE.search(text), len(text) - overlap
    return not (end and end.start() < unrepeated) and not 0 <= text.find("</table>") < unrepeated


def leaves_table_open(text: str, overlap: int, *, holds_secret: bool) -> bool:
    """Whether rows under a heading such as "password" may go on in the next drawer. Many a column
    of tokens is harmless, so such a heading counts only if the drawer holds a secret."""
    if "</t" in text and (heading := _HTML_HEADING.search(text)):
        return "</table>" not in text[heading.end() : len(text) - overlap]
    # Without an overlap, a cut inside a heading leaves neither drawer with all of it.
    if not overlap and in_sql.ends_in_heading(text):
        return True
    # Most drawers have none of the words that such a heading needs. İ has no plain lower case.
    lower_case = text.replace("İ", "i").lower().encode(errors="replace")
    if not (holds_secret or _HINTS.find_matches_as_indexes(lower_case)):
        return False
    may_be_sql = b"values" in lower_case or b"from stdin" in lower_case
    if may_be_sql and in_sql.leaves_rows_open(text, overlap, holds_secret=holds_secret):
        return True
    lines = text.split("\n")
    first, chars_after = len(lines) - 1, 0
    while first and (chars_after <= overlap or _ROW.match(lines[first - 1])):
        chars_after += len(lines[first]) + 1
        first -= 1
    return any(
        _is_heading(lines, at, holds_secret) and has_only_rows("\n".join(lines[at:]), overlap)
        for at in range(max(first - 1, 0), len(lines))
    )


def _is_heading(lines: list[str], at: int, holds_secret: bool) -> bool:
    line = lines[at].strip().removeprefix("\ufeff")
    if at == 0 and len(lines) > 3 and _PASSWORD_CELL.fullmatch(line):  # the cut fell in the heading
        return True
    border = next((one for one in _BORDERS if one.search(line)), None)
    if border is None or len(line) > MAX_HEADING_CHARS or _ARGUMENTS.match(lines[at]):
        return False
    cells = [cell.strip(" `*\"'") for cell in border.split(line)]
    is_clear = border in _CLEAR_BORDERS
    names = cells
    if is_clear:  # as in "🔑 Password" or "Password/PIN"
        names = [_DECORATION.sub("", name) for cell in cells for name in cell.split("/")]
    names_secret = any(map(_PASSWORD_CELL.fullmatch, names)) or (
        holds_secret and any(map(_KEY_CELL.fullmatch, names))
    )
    if not names_secret or not (is_clear or all(map(_LABEL.fullmatch, cells))):
        return False

    def widths(others: list[str]) -> list[int]:
        rows = (other for other in others if not re.fullmatch(_RULE_LINE, other))
        return [len(border.split(row.strip())) for row in rows]

    # The last line may be cut short. With nothing below it, "name, password" is a sentence.
    above, below = widths(lines[max(at - 1, 0) : at]), widths(lines[at + 1 : -1][:3])
    has_rows = max(below) >= len(cells) if below else ", " not in line or len(cells) > 2
    return has_rows and above != [len(cells)]
