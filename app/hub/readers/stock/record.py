"""Counts and samples from as much as a stock hub lists."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from app.contract.census import Census, at_random, count
from app.contract.clocks import CLOCK_KEYS, Zone
from app.contract.record_tools import Counted, Draw, Drawn, Grouping, Topic, Vectors
from app.contract.records import StoredDrawer, fingerprint_of, sha256_of
from app.contract.scope import Scope
from app.hub.readers.interface import MayServe, Sieve
from app.hub.readers.stock.listing import MAX_EXAMINED
from app.hub.readers.stock.reader import StockReader
from app.hub.session import USE_EXTENSION, Session
from app.matching.phrases import Phrases
from app.models.envelope import NoticeCode


@dataclass
class ListedRecord:
    """Reads each listed drawer's text, since only that tells whether it is withheld."""

    session: Session
    may_serve: MayServe
    stock: StockReader

    async def count(self, scope: Scope, topic: Topic, grouping: Grouping) -> Counted:
        if topic.query:
            self._lacks("query")
            return Counted()
        drawers, phrases = await self._listed(scope, ()), Phrases(topic.phrases)
        matched = np.array([phrases.are_in(d.content) for d in drawers], bool)
        tally, in_doubt = count(_census(drawers, self.session.zone), grouping, scope.clock, matched)
        return Counted(tally=tally, dated_by_filing=in_doubt)

    async def draw(self, scope: Scope, topic: Topic, draw: Draw) -> Drawn:
        if topic.query or draw.is_varied:
            self._lacks("query" if topic.query else "pick=varied")
            return Drawn()
        census = _census(await self._listed(scope, topic.phrases), self.session.zone)
        return Drawn(picks=at_random(census, draw))

    async def vectors(self, ids: Sequence[str]) -> Vectors:
        self._lacks("vectors=true")
        return Vectors()

    async def _listed(self, scope: Scope, phrases: tuple[str, ...]) -> list[StoredDrawer]:
        drawers: list[StoredDrawer] = []

        async def read() -> None:
            async for found in self.stock.newest(
                scope, None, MAX_EXAMINED, Sieve(self.may_serve, phrases)
            ):
                drawers.append(found.drawer)

        await self.session.if_time_allows(read())
        return drawers

    def _lacks(self, parameter: str) -> None:
        has_extension = self.session.capabilities.extension is not None
        remedy = "Its index is not ready: see the status." if has_extension else USE_EXTENSION
        self.session.caveats.may_miss(
            NoticeCode.UNSUPPORTED_BY_HUB,
            f"{parameter} needs the drawers' vectors, which this hub does not give. {remedy}",
        )


def _census(drawers: list[StoredDrawer], zone: Zone) -> Census:
    def labels(key: str) -> list[str]:
        return [drawer.label(key) or "" for drawer in drawers]

    wings, rooms = [drawer.wing for drawer in drawers], [drawer.room for drawer in drawers]
    paths = [
        (w, path) if path else ("", "")
        for w, path in zip(wings, labels("source_file"), strict=True)
    ]
    files = {file: code for code, file in enumerate(dict.fromkeys([("", ""), *paths]))}
    # Only files are counted by their codes, so for the rest a drawer's index will do as its code.
    values: dict[str, Sequence[int]] = {
        **dict.fromkeys(("wing", "room", "author"), range(len(drawers))),
        **{clock: [drawer.rank(clock, zone)[1] for drawer in drawers] for clock in CLOCK_KEYS},
        "file": [files[path] for path in paths],
        "fingerprint": [fingerprint_of(sha256_of(drawer.content)) for drawer in drawers],
    }
    columns = {name: np.array(entries, np.int64) for name, entries in values.items()}
    authors = list(zip(labels("added_by"), labels("agent"), strict=True))
    return Census(
        columns.__getitem__, lambda at: drawers[at].drawer_id, wings, rooms, authors, list(files)
    )
