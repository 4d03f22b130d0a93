"""The rows' vectors, at one byte for each dimension, and their cosines with a query."""

import numpy as np
import simsimd
from numpy.typing import NDArray

# Storage grows by a block at a time, so growing copies no vectors. NumPy asks for huge pages for
# a block of over 4 MB, which makes a scan a tenth faster.
BLOCK_ROWS = 16_384


class VectorIndex:
    def __init__(self) -> None:
        self._blocks: list[NDArray[np.int8]] = []
        self._inverse_norms = np.zeros(0, np.float32)  # by slot; NaN for a slot with no vector

    @property
    def size_bytes(self) -> int:
        return sum(block.nbytes for block in self._blocks) + self._inverse_norms.nbytes

    def put(self, slots: NDArray[np.intp], vectors: NDArray[np.float32]) -> None:
        if not len(slots):
            return
        dimensions = vectors.shape[1]
        if not self._has_width(dimensions):
            if not np.isnan(self._inverse_norms).all():
                held = self._blocks[0].shape[1]
                raise ValueError(f"cannot mix vectors of {dimensions} and {held} dimensions")
            self._blocks, self._inverse_norms = [], np.zeros(0, np.float32)
        while slots.max() >= len(self._inverse_norms):
            self._blocks.append(np.zeros((BLOCK_ROWS, dimensions), np.int8))
            self._inverse_norms = np.pad(
                self._inverse_norms, (0, BLOCK_ROWS), constant_values=np.nan
            )
        codes, self._inverse_norms[slots] = _quantize(vectors)
        block_numbers, rows = np.divmod(slots, BLOCK_ROWS)
        for number in np.unique(block_numbers):
            in_block = block_numbers == number
            self._blocks[number][rows[in_block]] = codes[in_block]

    def drop(self, slots: NDArray[np.intp]) -> None:
        self._inverse_norms[slots[slots < len(self._inverse_norms)]] = np.nan

    def cosines(
        self, vector: NDArray[np.float32] | None, slots: NDArray[np.intp]
    ) -> NDArray[np.float32]:
        """One for each of the slots, which must ascend. NaN where there is nothing to compare."""
        cosines = np.full(len(slots), np.nan, np.float32)
        if vector is None or not self._has_width(len(vector)):
            return cosines
        query, query_inverse_norm = _quantize(vector[np.newaxis])
        bounds = slots.searchsorted(np.arange(len(self._blocks) + 1) * BLOCK_ROWS).tolist()
        for number, block in enumerate(self._blocks):
            start, end = bounds[number : number + 2]
            if start < end:
                cosines[start:end] = _dots(query, block, slots[start:end] - number * BLOCK_ROWS)
        stored = slice(bounds[-1])
        cosines[stored] *= self._inverse_norms.take(slots[stored]) * query_inverse_norm
        return cosines.clip(-1, 1, out=cosines)

    def _has_width(self, dimensions: int) -> bool:
        return bool(self._blocks) and self._blocks[0].shape[1] == dimensions


def _quantize(vectors: NDArray[np.float32]) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    """Each vector scaled to fill a byte's range, and one over its length after that."""
    with np.errstate(divide="ignore", invalid="ignore"):
        scaled = np.rint(vectors / np.abs(vectors).max(axis=1, keepdims=True) * 127)
    # A vector that is zero or not finite has no direction. Its length comes out as NaN.
    return np.nan_to_num(scaled).astype(np.int8), 1 / np.linalg.norm(scaled, axis=1)


def _dots(
    query: NDArray[np.int8], block: NDArray[np.int8], rows: NDArray[np.intp]
) -> NDArray[np.float64]:
    span = block[rows[0] : rows[-1] + 1]
    if len(rows) < len(span) // 2:  # copying a few rows out is quicker than scanning them all
        span = block.take(rows, axis=0)
    dots: NDArray[np.float64] = np.asarray(simsimd.cdist(query, span, metric="dot"))[0]
    return dots if len(rows) == len(span) else dots.take(rows - rows[0])
