"""The order in which a search serves drawers: each text once, and later answers beside older."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from app.contract.order import ABOUT_AS_RELEVANT, recent_first
from app.contract.traits import Trait
from app.extension.index.context import KEPT_BY_NOISE, in_context, is_noise, reduced
from app.extension.index.ranking import Scores, best
from app.extension.index.selection import Mask, descending, with_equal_text
from app.extension.index.snapshot import Ready

LEADERS = 200  # only the best rows bear on each other, and can be a later answer
RECENT_AMONG = 100  # how many of the best drawers `prefer_recent` looks at
REVERSALS = 2  # how many later answers to one drawer are raised, each the answer to the last
# A reversal seldom repeats the question's words, so it may score far below the old decision. But
# it is about that decision. A later answer therefore needs some relevance, some likeness to the
# older drawer, and enough of both together: its share of that drawer's relevance, plus likeness.
LEAST_LATER_RELEVANCE = 0.15
LEAST_LIKENESS = 0.3
LEAST_TOGETHER = 0.6
LATER_AMONG = 4  # it must also be one of this many best drawers of other files


class Match(NamedTuple):
    relevance: float
    slot: int  # of the drawer's best row
    fingerprint: int
    similarity: float
    is_good: bool
    is_noise: bool


@dataclass
class Lineup:
    index: Ready
    among: Mask
    scores: Scores
    by_chance: float

    def __post_init__(self) -> None:
        catalog, scores = self.index.catalog, self.scores
        is_marked = catalog["traits"].take(scores.slots) & Trait.NOISE != 0
        self._first_guess = reduced(scores.relevance, KEPT_BY_NOISE, is_marked)
        leaders = scores.only(best(self._first_guess, LEADERS))
        self._noise = is_noise(catalog, leaders.slots)
        self._alone = reduced(leaders.relevance, KEPT_BY_NOISE, self._noise)
        relevance = in_context(catalog, leaders._replace(relevance=self._alone))
        # Noise gains nothing from its neighbours.
        self._leaders = leaders._replace(relevance=np.where(self._noise, self._alone, relevance))
        self._copies: dict[int, list[int]] = {}

    def matches(self, *, prefer_recent: bool) -> Iterator[Match]:
        """Best first. A text may come again, and then only its first place counts."""
        ranked = self._ranked(self._leaders, self._noise)
        if prefer_recent:
            alike = {match.fingerprint: match for match in reversed(list(ranked))}
            recent = sorted(alike.values(), reverse=True)[:RECENT_AMONG]
            for match in recent_first(recent, lambda one: one.relevance, self._authored):
                yield from reversed(self._with_later_answers(match))
        elif first := next(ranked, None):
            # Context must not bury the closest match, such as a decision deep in a reply.
            closest = self._match(self._leaders, self._noise, int(self._alone.argmax()))
            for match in (first, closest):
                yield from self._with_later_answers(match)
        yield from self._ranked(self._leaders, self._noise)
        rest = self.scores._replace(relevance=self._first_guess)
        yield from self._ranked(rest, self._first_guess != self.scores.relevance)

    def copies(self, match: Match) -> list[int]:
        """The first slot of each drawer with this text. The earliest, which is served, is first."""
        if match.fingerprint not in self._copies:
            found = with_equal_text(self.index.catalog, self.among, match.fingerprint)
            self._copies[match.fingerprint] = found
        return self._copies[match.fingerprint]

    def later(self, match: Match) -> Match | None:
        """The best drawer on the same subject, from another file and authored later, if that
        answers nearly as well."""
        catalog, leaders = self.index.catalog, self._leaders
        if not match.is_good or match.is_noise or not self._has_date(own := self.copies(match)[0]):
            return None
        file = catalog["file"].item(own)
        elsewhere = ((catalog["file"][leaders.slots] != file) | (file == 0)) & ~self._noise
        elsewhere &= catalog["fingerprint"][leaders.slots] != match.fingerprint
        among_best = np.sort(leaders.relevance[elsewhere])[-LATER_AMONG:].min(initial=np.inf)
        least = max(among_best, min(LEAST_LATER_RELEVANCE, match.relevance / 2))
        rivals = np.flatnonzero(
            elsewhere
            & (leaders.relevance >= min(least, match.relevance - ABOUT_AS_RELEVANT))
            & (catalog["authored"][leaders.slots] > catalog["authored"][own])
        )
        if not len(rivals):
            return None
        vectors = self.index.vectors
        cosines = vectors.cosines(vectors.take(np.array([match.slot]))[0], leaders.slots[rivals])
        likeness = (cosines - self.by_chance) / (1 - self.by_chance)
        together = likeness + leaders.relevance[rivals] / max(match.relevance, 1e-6)
        rivals = rivals[(likeness >= LEAST_LIKENESS) & (together >= LEAST_TOGETHER)]
        for rival in self._ranked(leaders.only(rivals), self._noise[rivals]):
            served = self.copies(rival)[0]  # an old text is no later for being copied
            if self._has_date(served) and catalog["authored"][served] > catalog["authored"][own]:
                return rival
        return None

    def _with_later_answers(self, match: Match) -> list[Match]:
        """A decision may have been reversed more than once."""
        answers = [match]
        while len(answers) <= REVERSALS and (later := self.later(answers[-1])):
            answers.append(later)
        return answers

    def _ranked(self, scores: Scores, noise: Mask) -> Iterator[Match]:
        for *_, slot in descending(self.index.catalog, scores.slots, scores.relevance):
            yield self._match(scores, noise, int(scores.slots.searchsorted(slot)))

    def _match(self, scores: Scores, noise: Mask, at: int) -> Match:
        return Match(
            scores.relevance.item(at),
            slot := scores.slots.item(at),
            self.index.catalog["fingerprint"].item(slot),
            scores.similarity.item(at),
            scores.is_good.item(at),
            noise.item(at),
        )

    def _authored(self, match: Match) -> int:
        return int(self.index.catalog["authored"].item(match.slot))

    def _has_date(self, slot: int) -> bool:
        """Code has none that bears on an answer, and the time of a mine is no date of its text."""
        catalog = self.index.catalog
        traits = catalog["traits"].item(slot)
        is_mined = traits & Trait.MINED or catalog["is_fragment"][slot]
        is_undated = is_mined and catalog["authored"][slot] == catalog["filed"][slot]
        return not (traits & Trait.CODE or is_undated)
