"""The forms in which texts are compared, and the way back to positions in the stored text."""

import re
import unicodedata
from collections.abc import Iterator

Span = tuple[int, int]

_WORD = re.compile(r"\S+")
_DOTTED_CAPITAL_I = "\u0130"
_FINAL_SIGMA, _SIGMA = "\u03c2", "\u03c3"


def compose(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def lower(text: str) -> str:
    """Lower case, letter for letter as SQLite's trigram index does it, so positions hold."""
    if text.isascii():
        return text.lower()
    # This one letter would become two.
    parts = (part.lower() for part in text.split(_DOTTED_CAPITAL_I))
    return _DOTTED_CAPITAL_I.join(parts).replace(_FINAL_SIGMA, _SIGMA)


def squeeze(text: str) -> str:
    return " ".join(text.split())


def before_squeezing(text: str, spans: list[Span]) -> list[Span]:
    """Where spans of `squeeze(text)` lie in `text`."""
    # Each word's letters, then the one space that stands for whatever followed it.
    origins = [at for word in _WORD.finditer(text) for at in range(word.start(), word.end() + 1)]
    return [(origins[start], origins[end - 1] + 1) for start, end in spans]


def before_composing(text: str, spans: list[Span]) -> list[Span]:
    """Where spans of `compose(text)` lie in `text`."""
    if unicodedata.is_normalized("NFC", text):
        return spans
    origins: list[Span] = []
    for start, end in _clusters(text):
        composed = compose(text[start:end])
        if composed == text[start:end]:
            origins += [(at, at + 1) for at in range(start, end)]
        else:
            origins += [(start, end)] * len(composed)
    return [(origins[start][0], origins[end - 1][1]) for start, end in spans]


def _clusters(text: str) -> Iterator[Span]:
    """The shortest runs that compose alone as they do within the whole."""
    start = 0
    for at, char in enumerate(text):
        if at == start or unicodedata.combining(unicodedata.normalize("NFD", char)[0]):
            continue
        cluster = text[start:at]
        if compose(cluster + char) == compose(cluster) + compose(char):
            yield start, at
            start = at
    yield start, len(text)
