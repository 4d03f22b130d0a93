"""The knowledge graph as one caller may see it."""

from collections.abc import AsyncIterator
from dataclasses import replace

from app.contract.facts import FactKey, FactQuery, StoredFact
from app.contract.graph_tools import EntityLookup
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
        self, query: FactQuery, after: FactKey | None, wanted: int
    ) -> AsyncIterator[StoredFact]:
        """Oldest first."""
        if self._access.hides_unsourced_facts:
            self._caveats.note(
                NoticeCode.UNSOURCED_FACTS_HIDDEN,
                "Your wings are limited, so facts whose source drawer is not known are left out. "
                "Without the extension, that is all of them.",
            )
        query = replace(query, access=self._access)
        async for fact in self._reader.facts(query, after, wanted):
            if query.admits(fact) and not self._withholding.hides_fact(fact):
                yield fact

    async def look_up_entity(self, entity: str) -> EntityLookup:
        found = await self._reader.look_up_entity(entity, self._access)
        hides = self._withholding.hides
        return EntityLookup(
            known=found.known and not hides(entity),
            similar=[name for name in dict.fromkeys(found.similar) if not hides(name)],
        )
