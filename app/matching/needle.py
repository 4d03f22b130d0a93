"""A verbatim query: whether a text holds it, how well, and where."""

from collections.abc import Iterator
from itertools import islice

from rapidfuzz.distance import OSA, LCSseq

from app.matching.forms import Span, before_composing, before_squeezing, compose, lower, squeeze

EXACT = 1.0
ALIKE = 0.99  # the same but for case and white space
MAX_TYPOS = 5
MAX_SPANS = 100


class Needle:
    def __init__(self, query: str, *, near: bool) -> None:
        self.near = near
        self.exact = compose(query)
        self.folded = squeeze(lower(self.exact))
        # One typo from 5 characters on, and one more for every 8 after that.
        self.typos = min((len(self.folded) + 3) // 8, MAX_TYPOS) if near else 0
        # One anchor more than there are typos, so that a match holds some anchor unharmed.
        # A letter is skipped between them, since swapping two letters is a single typo.
        size = (len(self.folded) - self.typos) // (self.typos + 1)
        offsets = (number * (size + 1) for number in range(self.typos + 1))
        self._anchors = [(at, self.folded[at : at + size]) for at in offsets]
        self._anchor_words = [max(anchor.split(" "), key=len) for _, anchor in self._anchors]

    def score(self, text: str) -> float | None:
        composed = compose(text)
        if self.exact in composed:
            return EXACT
        if not self.near:
            return None
        lowered = lower(composed)
        if not any(word in lowered for word in self._anchor_words):
            return None
        folded = squeeze(lowered)
        if self.folded in folded:
            return ALIKE
        typos = min((typos for typos, _ in self._with_typos(folded)), default=None)
        return None if typos is None else round(ALIKE * (1 - typos / len(self.folded)), 5)

    def spans(self, text: str) -> list[Span]:
        """Where the best matches are, in code points of `text`."""
        composed = compose(text)
        spans = _occurrences(self.exact, composed)
        if self.near and not spans:
            folded = squeeze(lower(composed))
            spans = _occurrences(self.folded, folded) or _fewest_typos(self._with_typos(folded))
            spans = before_squeezing(composed, spans)
        return before_composing(text, spans)

    def _with_typos(self, folded: str) -> Iterator[tuple[int, Span]]:
        length, slack = len(self.folded), self.typos
        starts = {at - skip for skip, anchor in self._anchors for at in _finds(anchor, folded)}
        for guess in sorted(start for start in starts if start >= -slack):
            around = folded[max(guess - slack, 0) : guess + length + slack]
            # Each typo costs at most one common letter: one cheap call rules out most places.
            if LCSseq.similarity(self.folded, around, score_cutoff=length - slack):
                typos, _, span = min(self._alignments(folded, guess))
                if typos <= slack:
                    yield typos, span

    def _alignments(self, folded: str, guess: int) -> Iterator[tuple[int, int, Span]]:
        length, slack = len(self.folded), self.typos
        for start in range(max(guess - slack, 0), guess + slack + 1):
            for stretch in range(-slack, slack + 1):
                end = min(start + length + stretch, len(folded))
                typos = OSA.distance(self.folded, folded[start:end], score_cutoff=slack)
                yield typos, abs(end - start - length), (start, end)


def _finds(piece: str, text: str, step: int = 1) -> Iterator[int]:
    at = text.find(piece)
    while at >= 0:
        yield at
        at = text.find(piece, at + step)


def _occurrences(piece: str, text: str) -> list[Span]:
    return [(at, at + len(piece)) for at in islice(_finds(piece, text, len(piece)), MAX_SPANS)]


def _fewest_typos(matches: Iterator[tuple[int, Span]]) -> list[Span]:
    ranked = sorted(set(matches))
    spans: list[Span] = []
    for typos, span in ranked:
        if typos == ranked[0][0] and (not spans or span[0] >= spans[-1][1]):
            spans.append(span)
    return spans[:MAX_SPANS]
