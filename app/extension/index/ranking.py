"""Score rows for a query, by meaning and by words together. docs/search.md gives the reasons."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from app.extension.index.terms import query_terms
from app.extension.index.vectors import VectorIndex
from app.extension.index.words import WordIndex

# BM25's usual constants.
SATURATION = 1.2
LENGTH_PENALTY = 0.75

FULL_EVIDENCE = 2  # a match on two words that no other row has is as sure as words get
NEAREST_ROWS = 10  # the rows that show whether meaning and words agree
LEAST_WORD_WEIGHT = 0.1
CONTEXT_SHARE = 0.25  # how much a row gains from its file's opening, best row and neighbours
CONTEXT_ROWS = 100  # only this many of the best rows lift the rest of their files
SHORTLIST_FROM_ROWS = 20_000  # below this, ranking every row is quick enough
SHORTLIST_BY_MEANING = 3_000
SHORTLIST_BY_WORDS = 1_000
SAMPLE_STEP = 32  # affects speed only

Floats = NDArray[np.float32]


class Candidates(NamedTuple):
    """The rows that passed the filters. A slot is a small number that names one stored row."""

    slots: NDArray[np.intp]  # ascending
    files: NDArray[np.int32]  # a small number shared by the rows of one file; 0 for no file
    parts: NDArray[np.int32]  # the row's place in its file


class WordScores(NamedTuple):
    candidates: Candidates
    scores: Floats
    shares_no_word: NDArray[np.bool_]
    query_weight: float  # the score of an average row that held each of the query's terms once


class Scores(NamedTuple):
    """One entry for each candidate."""

    relevance: Floats  # higher is better; -inf if the query has no vector and shares no word
    similarity: Floats  # the cosine; NaN when the row or the query has no vector


def match_words(index: WordIndex, query: str, candidates: Candidates) -> WordScores:
    """The first half of ranking, which can be done while the query is being embedded.

    Every statistic comes from the candidates, so other rows have no influence.
    """
    if not len(candidates.slots):
        return WordScores(candidates, np.zeros(0, np.float32), np.zeros(0, np.bool_), 0)
    scores, query_weight = _score_words(index, query, candidates.slots)
    shares_no_word = scores == 0
    _add_file_openings(scores, candidates)
    return WordScores(candidates, scores, shares_no_word, query_weight)


def shortlist(index: VectorIndex, words: WordScores, vector: Floats | None) -> WordScores:
    """Of many candidates, only those that are roughly near in meaning or good by their words."""
    slots = words.candidates.slots
    if vector is None or len(slots) < SHORTLIST_FROM_ROWS:
        return words
    by_words = _best(words.scores, SHORTLIST_BY_WORDS, least=1e-6)
    kept = np.union1d(index.roughly_nearest(vector, slots, SHORTLIST_BY_MEANING), by_words)
    candidates = Candidates._make(column[kept] for column in words.candidates)
    return WordScores(
        candidates, words.scores[kept], words.shares_no_word[kept], words.query_weight
    )


def rank(index: VectorIndex, words: WordScores, vector: Floats | None) -> Scores:
    similarity = index.cosines(vector, words.candidates.slots)
    if not len(similarity):
        return Scores(similarity, similarity)
    relevance = _blend(similarity, words.scores, words.query_weight)
    _add_context(relevance, words.candidates)
    if vector is None:
        relevance[words.shares_no_word] = -np.inf
    return Scores(relevance, similarity)


def _score_words(index: WordIndex, query: str, slots: NDArray[np.intp]) -> tuple[Floats, float]:
    """BM25 for each row, and the score of an average row that held each term once.

    A match on one word that no other row has scores about 1.
    """
    shares = query_terms(query)
    lengths = index.lengths(slots)
    average_length = max(int(lengths.sum()) / len(slots), 1)
    damping = lengths.astype(np.float32)
    damping *= SATURATION * LENGTH_PENALTY / average_length
    damping += SATURATION * (1 - LENGTH_PENALTY)
    scores, query_weight = np.zeros(len(slots), np.float32), 0.0
    matches = index.find(list(shares), slots)
    for share, (positions, counts) in zip(shares.values(), matches, strict=True):
        weight = share * _rarity(len(positions), len(slots))
        query_weight += weight
        gains = counts.astype(np.float32)
        gains /= gains + damping.take(positions)
        gains *= weight * (SATURATION + 1)
        np.add.at(scores, positions, gains)
    return scores, query_weight


def _rarity(holders: int, rows: int) -> float:
    """BM25's inverse document frequency, scaled so that a term of only one row has 1."""
    return math.log((rows + 1) / (max(holders, 1) + 0.5)) / math.log((rows + 1) / 1.5)


def _add_file_openings(words: Floats, candidates: Candidates) -> None:
    """A file's first part has its title or date, which the later parts do not repeat."""
    files, is_opening = candidates.files, candidates.parts == 0
    openings = np.flatnonzero(is_opening & (words > 0) & (files != 0))
    credit = np.zeros(files.max() + 1, np.float32)
    np.maximum.at(credit, files[openings], CONTEXT_SHARE * words[openings])
    np.add(words, credit.take(files), out=words, where=~is_opening)


def _blend(similarity: Floats, words: Floats, query_weight: float) -> Floats:
    """The cosine plus the word score, which counts for more when the cosine has missed it."""
    best_score = float(words.max())
    if best_score == 0:
        return np.nan_to_num(similarity)
    words = words / best_score
    strength = min(best_score / min(query_weight, FULL_EVIDENCE), 1)
    no_vector = np.isnan(similarity)
    if no_vector.all():
        return strength * words

    meaning = similarity.copy()
    meaning[no_vector] = -np.inf
    nearest = words[_best(meaning, NEAREST_ROWS)]
    agreement = float(np.sort(nearest).mean())  # sorted, so that it rounds alike in any order
    # A row with no vector is taken to be as near in meaning as its words suggest.
    meaning[no_vector] = strength * words[no_vector] * max(meaning.max(), 0)
    return meaning + strength * max((1 - agreement) ** 2, LEAST_WORD_WEIGHT) * words


def _add_context(relevance: Floats, candidates: Candidates) -> None:
    """Move each row toward the best row of its file, and toward a better row beside it."""
    files = candidates.files
    leaders = _best(relevance, CONTEXT_ROWS)
    leaders = leaders[files[leaders] != 0]
    if not len(leaders):
        return
    best_in_file = np.full(files.max() + 1, -np.inf, np.float32)
    np.maximum.at(best_in_file, files[leaders], relevance[leaders])
    rows = np.flatnonzero(np.isfinite(best_in_file).take(files))

    # Several rows may claim one place in a file. The best of them speaks for it.
    places, place_of_leader = np.unique(_places(candidates, leaders), return_inverse=True)
    best_at_place = np.full(len(places), -np.inf, np.float32)
    np.maximum.at(best_at_place, place_of_leader, relevance[leaders])
    own, own_places = relevance[rows], _places(candidates, rows)
    best_nearby = own
    for beside in (own_places - 1, own_places + 1):
        found = places.searchsorted(beside).clip(max=len(places) - 1)
        neighbours = np.where(places[found] == beside, best_at_place[found], own)
        best_nearby = np.maximum(best_nearby, neighbours)
    relevance[rows] += CONTEXT_SHARE * ((best_in_file[files[rows]] - own) + (best_nearby - own))


def _places(candidates: Candidates, rows: NDArray[np.intp]) -> NDArray[np.int64]:
    """Numbers that differ by one only for parts that follow each other in a file."""
    return (candidates.files[rows].astype(np.int64) << 32) + candidates.parts[rows]


def _best(scores: Floats, count: int, least: float = -math.inf) -> NDArray[np.intp]:
    """The positions of the highest scores. Ties are all kept, so that order plays no part."""
    # The best of a sample set a bar that spares sorting most of the scores.
    positions = np.flatnonzero(scores >= max(_nth_highest(scores[::SAMPLE_STEP], count), least))
    shortlist = scores[positions]
    return positions[shortlist >= _nth_highest(shortlist, count)]


def _nth_highest(scores: Floats, n: int) -> float:
    return float(np.partition(scores, -n)[-n]) if len(scores) >= n else -math.inf
