"""Sorts vectors into themes, by spherical k-means."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]  # one in each row, of length 1

# Plain k-means often splits a large theme and joins two small ones. So more clusters are made than
# are wanted, and then merged.
SPARE_FACTOR = 3
SPARE_CLUSTERS = 10
ROUNDS = 4


def centres_of(vectors: Vectors, themes: int, goes_on: Callable[[], bool]) -> Vectors:
    """The centres of at most that many themes. The vectors must come in a random order, which is
    the only chance involved. Once `goes_on` says no, the centres are refined no further."""
    centres = _spread_out(vectors, SPARE_FACTOR * themes + SPARE_CLUSTERS, goes_on)
    centres, sizes = _refined(vectors, centres, goes_on)
    return _refined(vectors, _merged(centres, sizes, themes), goes_on)[0]


def unit_length(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(min=1e-9)
    return scaled


def _spread_out(vectors: Vectors, count: int, goes_on: Callable[[], bool]) -> Vectors:
    """First centres, as k-means++ chooses them: the further from those so far, the likelier."""
    chance, chosen = np.random.default_rng(0), [0]
    distances = np.full(len(vectors), 2, np.float64)
    while len(chosen) < count and goes_on():
        distances = np.minimum(distances, 1 - vectors @ vectors[chosen[-1]])
        weights = np.where(distances > 1e-4, distances**2, 0).cumsum()
        if not weights[-1]:
            break  # each distinct vector is a centre already
        chosen.append(int(weights.searchsorted(chance.random() * weights[-1])))
    return vectors[chosen]


def _refined(
    vectors: Vectors, centres: Vectors, goes_on: Callable[[], bool]
) -> tuple[Vectors, NDArray[np.float32]]:
    """Moves each centre to the middle of the vectors nearest to it, and gives their numbers."""
    for _ in range(ROUNDS):
        nearest = (vectors @ centres.T).argmax(axis=1)
        members = (np.unique(nearest)[:, np.newaxis] == nearest).astype(np.float32)
        centres = unit_length(members @ vectors)
        if not goes_on():
            break
    return centres, members.sum(axis=1)


def _merged(centres: Vectors, sizes: NDArray[np.float32], count: int) -> Vectors:
    """Ward's method: each step joins the two clusters whose union adds the least spread."""
    while len(centres) > count:
        costs = (1 - centres @ centres.T) * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
        np.fill_diagonal(costs, np.inf)
        pair = list(np.unravel_index(costs.argmin(), costs.shape))
        joined = unit_length(sizes[np.newaxis, pair] @ centres[pair])
        centres = np.vstack([np.delete(centres, pair, axis=0), joined])
        sizes = np.append(np.delete(sizes, pair), sizes[pair].sum())
    return centres
