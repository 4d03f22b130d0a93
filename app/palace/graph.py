"""The knowledge graph as one caller may see it."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from app.contract.facts import FactKey, FactPosition, FactQuery, StoredFact
from app.contract.graph_tools import EntityLookup, FactCount, Facts, Keys, Text
from app.contract.records import StoredDrawer
from app.contract.tally import Tally
from app.contract.wings import Access
from app.hub.readers.graph import GraphReader
from app.models.envelope import Caveats, NoticeCode
from app.palace.withholding import Withholding


class Graph:
    """A mode's only way to a fact. It leaves out those of other wings, and withheld ones."""

    def __init__(
        self, reader: GraphReader, access: Access, withholding: Withholding, caveats: Caveats
    ) -> None:
        self._reader = reader
        self._access = access
        self._withholding = withholding
        self._caveats = caveats

    async def facts(
        self, query: FactQuery, after: FactPosition | None, wanted: int, skip: int = 0
    ) -> AsyncIterator[StoredFact]:
        self._note_limits()
        asked = Facts(
            query=replace(query, access=self._access), after=after, skip=skip, limit=wanted
        )
        async for fact in self._reader.facts(asked, self._may_serve):
            self.check_successor(fact)
            yield fact

    async def look_up_entity(self, entity: str) -> EntityLookup:
        found = await self._reader.look_up_entity(self._text(entity), self._may_serve)
        hides = self._withholding.hides
        found.similar = [name for name in dict.fromkeys(found.similar) if not hides(name)]
        return found

    async def named_in(self, text: str, found: Sequence[StoredFact] | None) -> list[StoredFact]:
        """`found` has the facts if the hub has already sent them along with a search."""
        if found is None:
            found = await self._reader.named_in(self._text(text), self._may_serve)
        return list(filter(self._may_serve, found))

    async def holds(self, keys: list[FactKey]) -> list[bool]:
        self._note_limits()
        return await self._reader.holds(Keys(keys=keys, access=self._access), self._may_serve)

    async def count(self, asked: FactCount) -> Tally:
        self._note_limits()
        limited = asked.model_copy(update={"access": self._access})
        return await self._reader.count(limited, self._may_serve)

    def check_successor(self, served: StoredDrawer | StoredFact) -> None:
        """Checks the fact that replaced this one, or that replaced a fact from this drawer."""
        if served.superseded_by and not self._may_serve(served.superseded_by.fact):
            served.superseded_by = None
        if served.successor_hidden:
            self._caveats.note(
                NoticeCode.SUCCESSOR_HIDDEN,
                "A fact here has ended, and a later one has replaced it. That one has no source "
                "drawer, so your wing limits leave it out. Do not take the old value for today's.",
            )

    def _text(self, text: str) -> Text:
        return Text(text=text, access=self._access)

    def _may_serve(self, fact: StoredFact) -> bool:
        return not self._withholding.hides_fact(fact)

    def _note_limits(self) -> None:
        if self._access.hides_unsourced_facts:
            self._caveats.note(
                NoticeCode.UNSOURCED_FACTS_HIDDEN,
                "Your wings are limited, so facts whose source drawer is not known are left out. "
                "Without the extension, that is all of them. A fact that has ended may have been "
                "followed by one that you cannot see.",
            )
