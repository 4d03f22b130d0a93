"""Recognises keys, tokens and passwords in text.

This runs on every drawer, so each pattern waits behind a search for plain words.
Every pattern reads a bounded distance, which keeps the time linear in the length of the text.
"""

import re
import unicodedata
from functools import lru_cache

from app.withholding.credentials import (
    by_name,
    in_commands,
    in_prose,
    in_requests,
    in_sql,
    in_tables,
)
from app.withholding.credentials.by_shape import has_key_or_token
from app.withholding.credentials.rules import Rules

# A long text is read a window at a time, so that its working copies stay small.
WINDOW_CHARS = 65_536
OVERLAP_CHARS = 8_192  # more than any pattern needs to see
_MAX_LINE_CHARS = 1_024
_MAX_CACHED_CHARS = 256

_KINDS = by_name, in_requests, in_commands, in_prose, in_tables, in_sql
_RULES = Rules(rule for kind in _KINDS for rule in kind.RULES)
_COLOUR = re.compile(r"\x1b\[[0-9;]{0,24}+[mK]")
# Transcripts hold tool output as JSON, sometimes inside more JSON.
_ESCAPE = re.compile(r"""\\\\{0,7}+([nrte"'/]|u00[0-7][0-9a-fA-F]|x1[bB]|033)""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"} | dict.fromkeys(("e", "x1b", "x1B", "033"), "\x1b")


def holds_credential(text: str) -> bool:
    if len(text) <= _MAX_CACHED_CHARS:
        return _short_text_holds_credential(text)
    if len(text) <= WINDOW_CHARS:
        return _window_holds_credential(text)
    for at in range(0, len(text), WINDOW_CHARS):
        start = _line_start_near(text, at) if at else 0
        end = _line_start_near(text, at + WINDOW_CHARS + OVERLAP_CHARS)
        if _window_holds_credential(text[start:end]):
            return True
    return False


@lru_cache(maxsize=4_096)
def _short_text_holds_credential(text: str) -> bool:
    """The same names of wings, rooms and files come up on every page."""
    return _window_holds_credential(text)


def _line_start_near(text: str, at: int) -> int:
    """A cut inside a line could turn a placeholder into something that looks like a secret."""
    return max(at, text.find("\n", at, at + _MAX_LINE_CHARS) + 1)


def _window_holds_credential(text: str) -> bool:
    if "\\" in text:
        text = _ESCAPE.sub(_unescaped, text)
    if "\x1b" in text:
        text = _COLOUR.sub("", text)
    text = unicodedata.normalize("NFC", text)
    return has_key_or_token(text) or _RULES.find_secret(text)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[0] == "u" else _ESCAPED.get(code, code)
