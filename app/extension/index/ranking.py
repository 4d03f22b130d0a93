"""Score rows for a query, by meaning and by words together. docs/search.md gives the reasons."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.extension.index.terms import Analyzer, split_words
from app.extension.index.vectors import VectorIndex
from app.extension.index.words import WordIndex

# BM25's usual constants.
SATURATION = 1.2
LENGTH_PENALTY = 0.75
QUERY_TERMS = 256

Floats = NDArray[np.float32]


class Candidates(NamedTuple):
    """The rows that passed the filters. A slot is a small number that names one stored row."""

    slots: NDArray[np.integer[Any]]  # ascending
    files: NDArray[np.int32]  # a small number shared by the rows of one file; 0 for no file
    parts: NDArray[np.int32]  # the row's place in its file


class Scores(NamedTuple):
    """One entry for each candidate."""

    relevance: Floats  # higher is better; -inf when there is no vector and no shared word
    similarity: Floats  # the cosine; NaN when the row or the query has no vector


class Ranker:
    """Holds the words and vectors of rows. The caller must not rank while it writes."""

    def __init__(self) -> None:
        self._words = WordIndex()
        self._vectors = VectorIndex()

    @property
    def size_bytes(self) -> int:
        return self._words.size_bytes + self._vectors.size_bytes

    def put(self, slots: Sequence[int], texts: Sequence[str]) -> None:
        """Replace whatever the slots held with these texts. They then have no vectors."""
        latest = dict(zip(slots, texts, strict=True))  # a slot may be named twice
        self._words.put(np.array(list(latest), np.intp), list(latest.values()))
        self._vectors.drop(np.asarray(slots, np.intp))

    def put_vectors(self, slots: Sequence[int], vectors: Floats) -> None:
        self._vectors.put(np.asarray(slots, np.intp), vectors)

    def drop(self, slots: Sequence[int]) -> None:
        self._words.drop(np.asarray(slots, np.intp))
        self._vectors.drop(np.asarray(slots, np.intp))

    def rank(self, query: str, vector: Floats | None, candidates: Candidates) -> Scores:
        slots = np.asarray(candidates.slots, np.intp)
        similarity = self._vectors.cosines(vector, slots)
        if not len(slots):
            return Scores(similarity, similarity)
        analyzer = Analyzer()
        shares = dict(term for word in split_words(query) for term in analyzer.terms(word))
        terms = list(shares)[:QUERY_TERMS]
        lengths = self._words.lengths(slots)
        damping = SATURATION * (
            1 - LENGTH_PENALTY + LENGTH_PENALTY * lengths / max(lengths.mean(), 1)
        )
        words = np.zeros(len(slots), np.float32)
        for term, (positions, counts) in zip(terms, self._words.find(terms, slots), strict=True):
            rarity = math.log((len(slots) + 1) / (len(positions) + 0.5))
            words[positions] += shares[term] * rarity * counts / (counts + damping[positions])
        relevance = np.nan_to_num(similarity) + 0.4 * words / (words.max() or 1)
        relevance[np.isnan(similarity) & (words == 0)] = -np.inf
        return Scores(relevance, similarity)
