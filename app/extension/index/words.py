"""An inverted index: for each term, the rows that hold it and how often.

Each write adds a small segment, and segments of like size are merged up to a cap. So a write
costs about as much as its own text, and a lookup visits few segments.
"""

import copy
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from app.extension.index.terms import Analyzer, split_words
from app.extension.storage.rows import Row

SEGMENT_ROWS = 2**16  # a row's number in its segment takes two bytes
MERGED_POSTINGS = 1_000_000  # bounds the time and the memory that one merge takes
MAX_KNOWN_WORDS = 300_000
DROPPED = -1

Integers = NDArray[np.integer[Any]]


class Matches(NamedTuple):
    """The rows that hold one term."""

    positions: NDArray[np.intp]  # in the slots that were asked about
    counts: NDArray[np.uint8]


class Segment:
    """Postings sorted by term. A posting says that one row holds one term, so many times."""

    def __init__(self, slots: Integers, terms: Integers, rows: Integers, counts: Integers) -> None:
        is_first = np.ones(len(terms), bool)
        is_first[1:] = terms[1:] != terms[:-1]
        self.slots = slots.astype(np.intp)  # by row; DROPPED once the row is replaced or removed
        self.terms = terms[is_first].astype(np.uint32)
        self.starts = np.append(np.flatnonzero(is_first), len(terms)).astype(np.uint32)
        self.rows = rows.astype(np.uint16)
        self.counts = np.minimum(counts, 255).astype(np.uint8)
        self.live_rows = len(slots)

    @property
    def size_bytes(self) -> int:
        return sum(a.nbytes for a in (self.slots, self.terms, self.starts, self.rows, self.counts))

    def spans(self, terms: NDArray[np.uint32]) -> Iterator[tuple[int, int]]:
        """Where the postings of each term start and end."""
        starts = self.starts[self.terms.searchsorted(terms, "left")]
        ends = self.starts[self.terms.searchsorted(terms, "right")]
        return zip(starts.tolist(), ends.tolist(), strict=True)


class KnownWords(dict[str, bytes]):
    """The hashes of each word's terms. Most words repeat, and finding terms is the slow part."""

    def __init__(self) -> None:
        self._analyzer = Analyzer()

    def __missing__(self, word: str) -> bytes:
        if len(self) >= MAX_KNOWN_WORDS:
            self.clear()
        terms = self._analyzer.terms(word)
        self[word] = hashes = b"".join([term.to_bytes(4, "little") for term, _ in terms])
        return hashes


class WordIndex:
    """The writer changes only slots that no reader uses, so `frozen` can share the arrays."""

    def __init__(self) -> None:
        self._segments: dict[int, Segment] = {}
        self._new_ids = itertools.count(1)
        self._segment_ids = np.zeros(0, np.int64)  # by slot; 0 for an empty slot
        self._lengths = np.zeros(0, np.int32)  # by slot, in terms

    @property
    def size_bytes(self) -> int:
        postings = sum(segment.size_bytes for segment in self._segments.values())
        return postings + self._segment_ids.nbytes + self._lengths.nbytes

    def frozen(self) -> Self:
        frozen = copy.copy(self)
        frozen._segments = dict(self._segments)
        return frozen

    def put(self, slots: Integers, rows: Sequence[Row], known_words: KnownWords) -> None:
        """Takes up to SEGMENT_ROWS rows."""
        self.drop(slots)
        if (missing := int(slots.max(initial=-1)) + 1 - len(self._lengths)) > 0:
            spare = (0, missing + len(self._lengths) // 4)
            self._segment_ids = np.pad(self._segment_ids, spare)
            self._lengths = np.pad(self._lengths, spare)
        if rows:
            segment, self._lengths[slots] = _index_rows(slots, rows, known_words)
            self._add(segment)
            self._merge_like_sizes()

    def drop(self, slots: Integers) -> None:
        slots = slots[slots < len(self._segment_ids)]
        for segment_id in set(self._segment_ids[slots].tolist()) - {0}:
            segment = self._segments[segment_id]
            dropped = np.isin(segment.slots, slots)
            segment.slots[dropped] = DROPPED
            segment.live_rows -= int(dropped.sum())
            if segment.live_rows <= len(segment.slots) // 2:
                self._rewrite(segment_id)
        self._segment_ids[slots] = 0
        self._lengths[slots] = 0

    def lengths(self, slots: Integers) -> NDArray[np.int32]:
        return self._lengths.take(slots)

    def find(self, terms: Sequence[int], slots: Integers) -> Iterator[Matches]:
        """For each term, which of these slots hold it."""
        # The extra last entry is what DROPPED, being -1, looks up.
        position_of_slot = np.full(len(self._lengths) + 1, -1, np.int32)
        position_of_slot[slots] = np.arange(len(slots), dtype=np.int32)
        hashes = np.array(terms, np.uint32)
        lookups = [
            (segment, position_of_slot.take(segment.slots), segment.spans(hashes))
            for segment in self._segments.values()
        ]
        for _ in terms:
            positions, counts = [np.zeros(0, np.int32)], [np.zeros(0, np.uint8)]
            for segment, position_of_row, spans in lookups:
                start, end = next(spans)
                if start < end:
                    positions.append(position_of_row.take(segment.rows[start:end]))
                    counts.append(segment.counts[start:end])
            found = Matches(np.concatenate(positions, dtype=np.intp), np.concatenate(counts))
            if found.positions.min(initial=0) < 0:
                wanted = np.flatnonzero(found.positions >= 0)
                found = Matches(found.positions.take(wanted), found.counts.take(wanted))
            yield found

    def _add(self, segment: Segment) -> None:
        segment_id = next(self._new_ids)
        self._segments[segment_id] = segment
        self._segment_ids[segment.slots] = segment_id

    def _rewrite(self, *segment_ids: int) -> None:
        merged = _merge([self._segments.pop(segment_id) for segment_id in segment_ids])
        if merged.live_rows:
            self._add(merged)

    def _merge_like_sizes(self) -> None:
        while pair := self._pair_to_merge():
            self._rewrite(*pair)

    def _pair_to_merge(self) -> tuple[int, int] | None:
        by_size = sorted(self._segments.items(), key=lambda item: len(item[1].rows))
        for (small_id, small), (large_id, large) in itertools.pairwise(by_size):
            if (
                len(large.rows) <= 2 * len(small.rows)
                and len(small.rows) + len(large.rows) <= MERGED_POSTINGS
                and small.live_rows + large.live_rows <= SEGMENT_ROWS
            ):
                return small_id, large_id
        return None


def _index_rows(
    slots: Integers, stored: Sequence[Row], known_words: KnownWords
) -> tuple[Segment, Integers]:
    """A segment for these rows, and their lengths in terms."""
    packed_rows = [b"".join(map(known_words.__getitem__, split_words(row.text))) for row in stored]
    lengths = np.array([len(packed) // 4 for packed in packed_rows])
    terms = np.frombuffer(b"".join(packed_rows), "<u4").astype(np.int64)
    rows = np.repeat(np.arange(len(stored)), lengths)
    postings, counts = np.unique(terms * SEGMENT_ROWS + rows, return_counts=True)
    return Segment(slots, postings // SEGMENT_ROWS, postings % SEGMENT_ROWS, counts), lengths


def _merge(segments: list[Segment]) -> Segment:
    """One segment with the rows of these that have not been dropped."""
    slots, terms, rows, counts = [], [], [], []
    first_row = 0
    for segment in segments:
        is_live = segment.slots != DROPPED
        new_rows = (first_row + np.cumsum(is_live) - 1).astype(np.uint16)
        kept = is_live[segment.rows]
        slots.append(segment.slots[is_live])
        terms.append(np.repeat(segment.terms, np.diff(segment.starts))[kept])
        rows.append(new_rows[segment.rows[kept]])
        counts.append(segment.counts[kept])
        first_row += segment.live_rows
    all_terms = np.concatenate(terms)
    order = all_terms.argsort(kind="stable")  # quick on runs that are already sorted
    return Segment(
        np.concatenate(slots),
        all_terms[order],
        np.concatenate(rows)[order],
        np.concatenate(counts)[order],
    )
