"""Finds a text with a few typos in another, in time that goes with the other's length.

A typo is a letter added, dropped or changed, or two letters swapped.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator

from rapidfuzz.distance import OSA, LCSseq

from app.matching.forms import Span

GoesOn = Callable[[], bool]  # asked now and then during long work, which ends if it says no

CHARS_PER_STEP = 1_000


class Typos:
    def __init__(self, wanted: str, allowed: int) -> None:
        self._wanted, self._allowed = wanted, allowed
        # One anchor more than there are typos, so that a match holds some anchor unharmed.
        # A letter is skipped between them, since swapping two letters is a single typo.
        size = (len(wanted) - allowed) // (allowed + 1)
        offsets = (number * (size + 1) for number in range(allowed + 1))
        self.anchors = [(at, wanted[at : at + size]) for at in offsets]
        self._places: defaultdict[str, int] = defaultdict(int)  # a bit for each place of a letter
        for at, char in enumerate(wanted):
            self._places[char] |= 1 << at

    def fewest(self, text: str, goes_on: GoesOn) -> int | None:
        return min((typos for typos, _ in self._ends(text, goes_on)), default=None)

    def best_spans(self, text: str, goes_on: GoesOn) -> Iterator[Span]:
        """The matches with the fewest typos, in order and without overlap."""
        length, fewest, passed = len(self._wanted), self._allowed, 0
        best_ends: set[int] = set()
        for typos, end in self._ends(text, goes_on):
            if typos < fewest:
                fewest, best_ends = typos, set()
            if typos == fewest:
                best_ends.add(end)
        for first_end in sorted(best_ends):
            if first_end < passed + length - fewest:
                continue
            # One match can be read with several ends. The reading nearest in length is taken.
            readings = sorted(
                (abs(stretch), end - length - stretch, end)
                for end in best_ends.intersection(range(first_end, first_end + 2 * fewest + 1))
                for stretch in range(-fewest, fewest + 1)
            )
            for _, start, end in readings:
                if length > CHARS_PER_STEP and not goes_on():
                    return
                if start >= passed and OSA.distance(self._wanted, text[start:end]) == fewest:
                    yield start, (passed := end)
                    break

    def _ends(self, text: str, goes_on: GoesOn) -> Iterator[tuple[int, int]]:
        """The number of typos and the end of each match."""
        least_alike, examined = len(self._wanted) - self._allowed, 0
        for start, end in self._stretches(text):
            # Each typo costs at most one common letter, so one quick call rules out most places.
            if LCSseq.similarity(self._wanted, text[start:end], score_cutoff=least_alike):
                for at, typos in enumerate(self._distances(text[start:end]), start + 1):
                    if typos <= self._allowed:
                        yield typos, at
                    if not (examined := (examined + 1) % CHARS_PER_STEP) and not goes_on():
                        return

    def _stretches(self, text: str) -> list[Span]:
        """The parts of the text around each anchor, joined where they overlap."""
        length, slack = len(self._wanted), self._allowed
        found = []
        for offset, anchor in self.anchors:
            at = text.find(anchor)
            while at >= 0:
                # In a repetitive text an anchor is everywhere, so the stretch is made long enough
                # to cover the places that are skipped.
                found.append((max(at - offset - slack, 0), at - offset + 2 * length + slack))
                at = text.find(anchor, at + length)
        joined: list[Span] = []
        for start, end in sorted(found):
            if joined and start <= joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
        return joined

    def _distances(self, text: str) -> Iterator[int]:
        """For each letter, the fewest typos of a match that ends with it.

        This is Myers's bit-vector algorithm, with Hyyrö's term for swapped letters. Each number
        holds one column of the usual table of edit distances, as its steps up and down.
        """
        typos = len(self._wanted)
        every, last = (1 << typos) - 1, 1 << (typos - 1)
        up, down, same, before = every, 0, 0, 0
        for char in text:
            equal = self._places.get(char, 0)
            swapped = (~same & equal) << 1 & before
            same = (((equal & up) + up) ^ up) | equal | down | swapped
            right_up, right_down = down | ~(same | up), same & up
            typos += bool(right_up & last) - bool(right_down & last)
            up = (right_down << 1 | ~(same | right_up << 1)) & every
            down, before = right_up << 1 & same & every, equal
            yield typos
