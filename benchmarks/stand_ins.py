"""Vectors that cost almost nothing to make, for palaces that a real model would take hours to fill.

Like real ones they share a mean, gather in topics, and vary most in a few directions. An index
that relies on any of that therefore does the same work. The ranking that they give means little.
"""

import re
import zlib
from functools import cache

import numpy as np

WIDE = 1_024
VOCABULARY = 2**14
DRAWERS_PER_TOPIC = 100


def near_real_vectors(texts, embed):
    """The model embeds the first text in each run of 100, and the rest are scattered around it.

    The scatter follows the model's own spread, so a real query meets them as it would real ones.
    """
    real = np.array([embed([text])[0] for text in texts[::DRAWERS_PER_TOPIC]], np.float32)
    spread = (real - real.mean(axis=0)) / np.float32(len(real) ** 0.5)
    chance = np.random.default_rng(7)

    def topic(centre):
        scatter = chance.standard_normal((DRAWERS_PER_TOPIC - 1, len(real)), np.float32) @ spread
        return np.vstack([centre, 0.7 * centre + 0.3 * real.mean(axis=0) + 0.7 * scatter])

    return _unit(np.vstack([topic(centre) for centre in real])[: len(texts)])


def wide_vector(text):
    """Each word has a vector, and a text has their sum. The same text always gives the same."""
    mean, words = _wide_space()
    found = {zlib.crc32(word.encode()) % VOCABULARY for word in re.findall(r"\w+", text.lower())}
    return _unit(mean + _unit(words[sorted(found) or [0]].sum(axis=0)))


@cache
def _wide_space():
    chance = np.random.default_rng(7)
    # The variance falls from each direction to the next, and the directions are not the axes.
    spectrum = (np.arange(WIDE) + 10) ** -0.5
    directions, _ = np.linalg.qr(chance.standard_normal((WIDE, WIDE)))
    mixing = (spectrum[:, None] * directions).astype(np.float32)
    mean = 0.7 * _unit(chance.standard_normal(WIDE, np.float32))
    return mean, chance.standard_normal((VOCABULARY, WIDE), np.float32) @ mixing


def _unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
