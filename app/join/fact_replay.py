"""Sends the facts that the hub has not had, and ends those that have ended on the devbox.

The hub stores an ended fact as often as it is sent, and silently ignores any fact while the same
one is current. So each is first compared with the periods that the hub has for it.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from app.join.ledger import Key, Ledger
from app.join.local_facts import LocalFact, Names, plain_time, triple_of
from app.join.outcome import SECRET, JoinOutcome, Step, with_progress
from app.join.source_mapping import HubSource, SourceMapping
from app.join.write_route import CallRefused, WriteRoute
from app.rules.facts import Times
from app.withholding.policy import Withholding

Validity = tuple[str | None, str | None]  # from and to


class HubDiffers(Exception):
    """The hub has other dates for a fact, and they are kept."""


@dataclass
class FactReplay:
    hub: WriteRoute
    ledger: Ledger
    withholding: Withholding
    outcome: JoinOutcome
    sources: SourceMapping
    _here: dict[Names, set[Validity]] = field(default_factory=lambda: defaultdict(set))
    _there: dict[str, dict[Names, set[Validity]]] = field(default_factory=dict)  # by subject

    def replay(self, facts: Sequence[LocalFact]) -> None:
        for fact in facts:
            self._here[fact.triple].add((fact.valid_from, fact.valid_to))
        for fact in with_progress("Facts", facts):
            source = self.sources.source_of(fact)
            labels = filter(None, (fact.source_closet, source.drawer_id, source.file))
            if self.withholding.hides_fact(fact) or any(map(self.withholding.hides, labels)):
                self.outcome.left[SECRET].append(fact.place)
            elif source.objection:
                self.outcome.left[source.objection].append(fact.place)
            else:
                self._replay(fact, source)

    def _replay(self, fact: LocalFact, source: HubSource) -> None:
        name, key = f"{fact.subject} {fact.predicate} {fact.object}", self._key(fact, fact.valid_to)
        if self.ledger.has(key):
            self.outcome.counts["held"] += 1
            return
        try:
            self.outcome.counts[self._send(fact, source)] += 1
            self.ledger.put(key)
        except CallRefused as error:
            self.outcome.refused(name, error)
        except HubDiffers as difference:
            self.outcome.left[str(difference)].append(name)

    def _key(self, fact: LocalFact, valid_to: str | None) -> Key:
        return "fact", self.hub.url, fact.id, valid_to

    def _send(self, fact: LocalFact, source: HubSource) -> Step:
        start, end = fact.valid_from, fact.valid_to
        periods = self._periods_on_hub(fact)
        current = next((period for period in periods if not period[1]), None)
        if not end:  # noted before it is sent, in case we die before the hub answers
            self.ledger.put(("seen current", fact.id))
        if (start, end) in periods or (current and not end):
            return "held"
        ended_there = {begin for begin, to in periods - self._here[fact.triple] if to}
        if start in ended_there or (not current and self.ledger.has(self._key(fact, None))):
            raise HubDiffers("Already ended on the hub, whose date stands")
        triple = {"subject": fact.subject, "predicate": fact.predicate, "object": fact.object}
        if current:
            if not self._ends(fact, current[0]):
                raise HubDiffers("Current on the hub, which then takes no past period of it")
            self.hub.write("kg_invalidate", **triple, ended=end)
            periods.remove(current)
            periods.add((current[0], end))
            self._here[fact.triple].add((current[0], end))
            return "endings"
        self.hub.write(
            "kg_add",
            **triple,
            valid_from=start,
            valid_to=end,
            source_drawer_id=source.drawer_id,
            source_file=source.file,
            source_closet=fact.source_closet,
        )
        periods.add((start, end))
        return "facts"

    def _ends(self, fact: LocalFact, since: str | None) -> bool:
        """Whether this ended fact is the hub's current one, and not an earlier period of it."""
        times = Times.of(since, fact.valid_to)
        is_same = bool(since) and since == fact.valid_from
        is_same |= self.ledger.has(("seen current", fact.id))
        return is_same and bool(times.start <= times.end)

    def _periods_on_hub(self, fact: LocalFact) -> set[Validity]:
        subject = fact.triple[0]
        if subject not in self._there:
            held = self.hub.call("kg_query", entity=fact.subject, direction="outgoing")["facts"]
            found = self._there[subject] = defaultdict[Names, set[Validity]](set)
            for one in held:  # these may be of another entity with a similar name
                triple = triple_of(one["subject"], one["predicate"], one["object"])
                found[triple].add((plain_time(one["valid_from"]), plain_time(one["valid_to"])))
        return self._there[subject][fact.triple]
