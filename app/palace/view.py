"""The palace's drawers, wings and tunnels as one caller may see them."""

from collections import Counter, defaultdict
from collections.abc import AsyncIterator, Iterable, Sequence
from dataclasses import replace

from app.contract.record_tools import Counted, Draw, Grouping, Pick, Topic, Vectors
from app.contract.records import (
    NO_NAME,
    REGISTRY_ROOM,
    Found,
    Outline,
    Rank,
    StoredDrawer,
    StoredTunnel,
    Taxonomy,
)
from app.contract.scope import Scope, is_visible
from app.contract.tally import Tally
from app.contract.wings import Access
from app.hub.names import RememberedNames
from app.hub.readers.choice import Readers
from app.hub.readers.interface import Best, Read, SearchQuery, Sieve, Watermark
from app.matching.needle import Needle
from app.models.envelope import Caveats
from app.palace.graph import Graph
from app.palace.withholding import Withholding


class Palace:
    """The palace as one caller may see it: without other wings, and without withheld drawers.

    This is a mode's only way to a drawer, a fact or a name. The caller's limits go into each query,
    so that they apply before anything is ranked, paged or counted. Each result is checked again on
    its way out, which is also where secrets are withheld.
    """

    def __init__(
        self,
        readers: Readers,
        access: Access,
        withholding: Withholding,
        names: RememberedNames,
        caveats: Caveats,
    ) -> None:
        access = replace(access, secrecy=withholding.secrecy)
        readers.read_for(access)
        self.access = access
        self.graph = Graph(readers.graph, access, withholding, caveats)
        self._readers = readers
        self._withholding = withholding
        self._names = names
        self._caveats = caveats

    def remembered_taxonomy(self) -> Taxonomy:
        return self._names.recall(self.access)

    async def taxonomy(self) -> Taxonomy:
        counts = await self._readers[Read.COUNTS].taxonomy()
        room_names = {room for rooms in counts.values() for room in rooms}
        hidden = {REGISTRY_ROOM, *filter(self._withholding.hides, room_names | counts.keys())}
        servable = {
            wing: {room: count for room, count in rooms.items() if room not in hidden}
            for wing, rooms in counts.items()
            if wing not in hidden
        }
        taxonomy = _with_names({wing: rooms for wing, rooms in servable.items() if rooms})
        self._names.remember(self.access, taxonomy)
        return taxonomy

    async def fetch(self, ids: Iterable[str]) -> dict[str, StoredDrawer | None]:
        """Whole drawers by id. A withheld one maps to None. One in another wing is absent, just
        as one that does not exist."""
        found = await self._readers[Read.FETCH].fetch(list(dict.fromkeys(ids)))
        return {
            asked: None if self._withholding.hides_drawer(drawer) else self._checked(drawer)
            for asked, drawer in found.items()
            if self._exists(drawer)
        }

    async def search(self, query: SearchQuery, scope: Scope) -> Best:
        best = await self._readers[Read.SEARCH].search(query, self._limited(scope), self._may_serve)
        for hit in best.hits:
            self._checked(hit.drawer)
        return best

    async def find(
        self, needle: Needle, scope: Scope, after: Rank | None, wanted: int, watermark: Watermark
    ) -> AsyncIterator[Found]:
        """Drawers that hold the needle, best first."""
        reader = self._readers[Read.FIND]
        async for found in reader.find(needle, self._limited(scope), after, wanted, watermark):
            if self._may_serve(found.drawer):
                yield Found(found.rank, self._checked(found.drawer))

    async def newest(
        self,
        scope: Scope,
        after: Rank | None,
        wanted: int,
        phrases: tuple[str, ...] = (),
        skip: int = 0,
    ) -> AsyncIterator[Found]:
        """In the scope's order. With phrases, only the drawers that hold one."""
        reader, scope = self._readers[Read.LISTING], self._limited(scope)
        async for found in reader.newest(
            scope, after, wanted, Sieve(self._may_serve, phrases, skip)
        ):
            if self._may_serve(found.drawer):
                yield Found(found.rank, self._checked(found.drawer))

    async def count(self, scope: Scope, topic: Topic, grouping: Grouping) -> Counted:
        reader = self._readers.record(self._may_serve)
        counted = await reader.count(self._limited(scope), topic, grouping)
        counted.tally = self.servable(counted.tally)
        return counted

    def servable(self, tally: Tally) -> Tally:
        """Without the buckets whose key or example would show a secret."""
        hides = self._withholding.hides
        kept = [
            bucket
            for bucket in tally.buckets
            if not any(
                map(hides, filter(None, [*bucket.key.values(), *(bucket.example or ())[:2]]))
            )
        ]
        return Tally(buckets=kept, more=tally.more)

    async def draw(self, scope: Scope, topic: Topic, draw: Draw) -> list[Pick]:
        """Only ids, which are to be fetched."""
        reader = self._readers.record(self._may_serve)
        return (await reader.draw(self._limited(scope), topic, draw)).picks

    async def vectors(self, ids: Sequence[str]) -> Vectors:
        """For drawers that `fetch` has given."""
        return await self._readers.record(self._may_serve).vectors(ids)

    async def outline(self, scope: Scope, wanted: int) -> Outline:
        return await self._readers[Read.OUTLINE].outline(self._limited(scope), wanted)

    async def siblings(self, drawer: StoredDrawer) -> list[str]:
        """Ids of the drawers of this one's file, in order. They are all in its wing."""
        return await self._readers[Read.SIBLINGS].siblings(drawer)

    async def holders(self, items: Sequence[tuple[str, Scope]]) -> list[list[str] | None]:
        """For each SHA-256 (or its start) and scope, ids to fetch. None if the hub cannot tell."""
        limited = [(sha256, replace(scope, access=self.access)) for sha256, scope in items]
        return await self._readers[Read.HOLDERS].holders(limited)

    async def tunnels(self) -> list[StoredTunnel]:
        return [
            tunnel
            for tunnel in await self._readers[Read.TUNNELS].tunnels()
            if self.access.sees(tunnel.source.wing)
            and self.access.sees(tunnel.target.wing)
            and not self._withholding.hides(_words_of(tunnel))
        ]

    def _limited(self, scope: Scope) -> Scope:
        self._readers.note_what_is_unsupported(scope)
        return replace(scope, access=self.access)

    def _checked(self, drawer: StoredDrawer) -> StoredDrawer:
        self.graph.check_successor(drawer)
        return drawer

    def _exists(self, drawer: StoredDrawer) -> bool:
        return is_visible(drawer, self.access) and not drawer.is_bookkeeping

    def _may_serve(self, drawer: StoredDrawer) -> bool:
        return self._exists(drawer) and not self._withholding.hides_drawer(drawer)


def _with_names(counts: Taxonomy) -> Taxonomy:
    """With a name for the wing and the room of drawers that have none."""
    named: dict[str, Counter[str]] = defaultdict(Counter)
    for wing, rooms in counts.items():
        for room, count in rooms.items():
            named[wing or NO_NAME][room or NO_NAME] += count
    return dict(named)


def _words_of(tunnel: StoredTunnel) -> str:
    ends = tunnel.source, tunnel.target
    return "\n".join([tunnel.label or "", *(name for end in ends for name in (end.wing, end.room))])
