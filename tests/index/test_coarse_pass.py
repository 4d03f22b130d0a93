"""The pass over bits that shortens a search of a large palace."""

import numpy as np
import pytest

from app.extension.index.ranking import SHORTLIST_BY_MEANING
from app.extension.index.vectors import VectorIndex

ROWS = 40_000


@pytest.mark.parametrize("dimensions", [100, 384, 640])
def test_it_keeps_the_nearest_rows_even_where_all_vectors_lean_one_way(dimensions):
    chance = np.random.default_rng(0)

    def normal(*shape):
        return chance.standard_normal((*shape, dimensions), np.float32)

    lean, topics = 3 * normal(), normal(200)
    stored = lean + topics[chance.integers(200, size=ROWS)] + normal(ROWS)
    index = VectorIndex()
    for slots in np.array_split(np.arange(ROWS), 8):
        index.put(slots, stored[slots])
    in_scope = np.flatnonzero(among := chance.random(ROWS) < 0.9)
    for query in lean + topics[:10] + normal(10):
        kept = index.roughly_nearest(query, among, in_scope, SHORTLIST_BY_MEANING)
        assert kept.sum() < 2 * SHORTLIST_BY_MEANING
        assert not kept[~among].any()
        assert kept[in_scope[index.cosines(query, in_scope).argsort()[-10:]]].all()
