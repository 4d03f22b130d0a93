"""Which drawers a query is about."""

from dataclasses import dataclass
from typing import Literal

from app.contract.clocks import Clock, Window, Zone
from app.contract.records import NO_NAME, DrawerSummary, author_of, path_parts
from app.contract.wings import Access, caseless
from app.matching.forms import compose

Filter = Literal["source_file", "by_agent", "by_device"]


@dataclass(frozen=True)
class Scope:
    """Each `admits_` method is one filter. The extension applies them to each distinct value in
    its columns, and the gateway to each drawer that a stock hub lists."""

    wings: tuple[str, ...] = ()  # none means all
    room: str | None = None
    window: Window = Window()  # noqa: RUF009 - frozen
    clock: Clock = "filed"
    source_file: str | None = None
    by_agent: str | None = None
    by_device: str | None = None
    diarist: str | None = None  # only this agent's diary entries
    access: Access = Access()  # noqa: RUF009 - frozen

    def admits(self, drawer: DrawerSummary, zone: Zone) -> bool:
        """But for `source_file`, since a stock hub does not give a drawer's whole path."""
        _, time, _ = drawer.rank(self.clock, zone)
        return (
            not drawer.is_bookkeeping
            and self.admits_wing(drawer.wing)
            and self.admits_room(drawer.room)
            and self.admits_author(drawer.label("added_by"), drawer.label("agent"))
            and time in self.window.bounds
        )

    def admits_wing(self, wing: str) -> bool:
        return (not self.wings or (wing or NO_NAME) in self.wings) and self.access.sees(wing)

    def admits_room(self, room: str) -> bool:
        return self.room in (None, room or NO_NAME)

    @property
    def filters_authors(self) -> bool:
        return bool(self.by_agent or self.by_device or self.diarist)

    def admits_author(self, added_by: str | None, diarist: str | None) -> bool:
        author = author_of(added_by, diarist)
        return (
            _is_among(self.by_agent, author.agent, added_by or diarist)
            and _is_among(self.by_device, author.device)
            and _is_among(self.diarist, diarist)
        )

    def admits_path(self, path: str) -> bool:
        """Whether `source_file` is this stored path, or its end."""
        if self.source_file is None:
            return True
        ending, parts = path_parts(compose(self.source_file)), path_parts(compose(path))
        if self.source_file.startswith("/"):
            return parts == ending
        return bool(ending) and parts[-len(ending) :] == ending


def _is_among(wanted: str | None, *names: str | None) -> bool:
    return wanted is None or caseless(wanted) in [caseless(name) for name in names if name]
