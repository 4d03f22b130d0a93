"""Chooses a reader for each kind of read, by what this hub's extension offers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from app.contract.scope import Scope
from app.contract.tools import PROTOCOL, About, Feature
from app.contract.wings import Access
from app.hub import failures
from app.hub.capabilities import Capabilities
from app.hub.readers.extended import ExtendedReader
from app.hub.readers.graph import ExtendedGraph, GraphReader
from app.hub.readers.interface import MayServe, Read, Reader
from app.hub.readers.record import IndexedRecord
from app.hub.readers.stock.graph import StockGraph
from app.hub.readers.stock.reader import StockReader
from app.hub.session import Session
from app.models.envelope import NoticeCode

if TYPE_CHECKING:
    from app.hub.readers.stock.record import ListedRecord

_FEATURES = {
    Read.FETCH: Feature.FETCH,
    Read.SEARCH: Feature.SEARCH,
    Read.FIND: Feature.VERBATIM,
    Read.TUNNELS: Feature.TUNNELS,
    Read.FACTS: Feature.FACTS,
    Read.TIMELINE: Feature.FACTS,
}


class Readers:
    """For each kind of read, the extension's reader if the hub offers it, or else the core's."""

    def __init__(self, session: Session) -> None:
        self._session = session
        # The core's searches and listings give only ids. Whichever reader is chosen fetches those.
        self._stock = StockReader(session, reader_for=self.__getitem__)
        self._extended = ExtendedReader(session, self._stock)

    def read_for(self, access: Access) -> None:
        """Names the caller's limits for the reads that have no scope to carry them."""
        self._extended.access = self._stock.access = access

    def __getitem__(self, read: Read) -> Reader:
        offered = self._session.capabilities.offers(_FEATURES.get(read, Feature.DRAWERS))
        return self._extended if offered else self._stock

    @property
    def graph(self) -> GraphReader:
        offered = self._session.capabilities.offers(Feature.FACTS)
        return ExtendedGraph(self._session) if offered else StockGraph(self._session)

    def record(self, may_serve: MayServe) -> "IndexedRecord | ListedRecord":
        if self._session.capabilities.offers(Feature.DRAWERS):
            return IndexedRecord(self._session)
        from app.hub.readers.stock.record import ListedRecord  # NumPy takes 12 MB, so only now

        return ListedRecord(self._session, may_serve, self._stock)

    def note_what_is_unsupported(self, scope: Scope) -> None:
        if scope.clock == "modified" and not self._session.capabilities.stamps_edits:
            self._session.caveats.may_miss(
                NoticeCode.UNSUPPORTED_BY_HUB,
                "MemPalace before 3.10 does not record when a drawer is edited, so its filing time "
                "was used.",
            )


@dataclass(frozen=True)
class HubDescription:
    """What a mode may know of the hub. None of it comes from the palace's contents."""

    _readers: Readers
    _capabilities: Capabilities
    is_busy: bool

    @property
    def version(self) -> str | None:
        return self._capabilities.version

    @property
    def extension(self) -> About | None:
        return self._capabilities.extension

    def limits(self, read: Read) -> list[str]:
        return self._readers[read].limits(read)

    def cursor_kind(self, read: Read) -> str:
        return self._readers[read].cursor_kind(read)

    def mismatch(self) -> str | None:
        """Set when the hub has an extension that this gateway cannot use."""
        if (protocol := self._capabilities.other_protocol) is None:
            return None
        remedy = (
            "Upgrade mempalace-gateway where the hub runs, and restart the hub."
            if protocol < PROTOCOL
            else "Upgrade the gateway, and restart it."
        )
        return (
            f"The hub's extension speaks protocol {protocol} and this gateway {PROTOCOL}, so only "
            f"the core's own tools are used. {remedy}"
        )

    def faults(self) -> list[str]:
        extension = self._capabilities.extension
        return (
            [failures.from_fault(fault).detail for fault in extension.faults] if extension else []
        )
