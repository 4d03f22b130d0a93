"""A verbatim query: whether a text holds it, how well, and where."""

from itertools import islice

from app.matching.forms import (
    Span,
    before_composing,
    before_squeezing,
    compose,
    lower,
    squeeze,
    with_plain_letters,
    without_accents,
)
from app.matching.typos import GoesOn, Typos

EXACT = 1.0
ALIKE = 0.99  # the same but for case and white space
MAX_TYPOS = 5
MAX_SPANS = 100


class Needle:
    def __init__(self, query: str, *, near: bool) -> None:
        self.near = near
        self.exact = compose(query)
        # One typo from 5 characters on, and one more for every 8 after that.
        self.typos = min((len(squeeze(self.exact)) + 3) // 8, MAX_TYPOS) if near else 0
        self.folded = squeeze(self._fold(self.exact))
        self._typos = Typos(self.folded if near else "", self.typos)
        self._anchor_words = [max(anchor.split(" "), key=len) for _, anchor in self._typos.anchors]

    def score(self, text: str, goes_on: GoesOn = lambda: True) -> float | None:
        composed = compose(text)
        if self.exact in composed:
            return EXACT
        if not self.near:
            return None
        lowered = self._fold(composed)
        if not any(word in lowered for word in self._anchor_words):
            return None
        folded = squeeze(lowered)
        if self.folded in folded:
            return ALIKE
        typos = self._typos.fewest(folded, goes_on)
        return None if typos is None else round(ALIKE * (1 - typos / len(self.folded)), 5)

    def spans(self, text: str, goes_on: GoesOn = lambda: True) -> list[Span]:
        """Where the best matches are, in code points of `text`."""
        composed = compose(text)
        spans = _occurrences(self.exact, composed)
        if self.near and not spans:
            folded = squeeze(self._fold(composed))
            with_typos = islice(self._typos.best_spans(folded, goes_on), MAX_SPANS)
            spans = _occurrences(self.folded, folded) or list(with_typos)
            spans = before_squeezing(composed, spans)
        return before_composing(text, spans)

    def _fold(self, text: str) -> str:
        """A wrong accent counts as a typo, so a query too short for one ignores accents."""
        plain = with_plain_letters(lower(text))
        return plain if self.typos else without_accents(plain)


def _occurrences(piece: str, text: str) -> list[Span]:
    spans: list[Span] = []
    while len(spans) < MAX_SPANS and (at := text.find(piece, spans[-1][1] if spans else 0)) >= 0:
        spans.append((at, at + len(piece)))
    return spans
