"""Versions, health, and what each mode can do on this hub."""

from app import __version__
from app.hub.capabilities import Capabilities
from app.hub.palace import Palace
from app.hub.stock.listing import MAX_EXAMINED, OUTLINE_PAGES
from app.hub.stock.search import MAX_HITS
from app.hub.tools import ReadTool
from app.models.envelope import HubStatus, ModeSupport, Status
from app.models.requests import StatusRequest
from app.modes.answer import Answer, Delivery


async def status(request: StatusRequest, palace: Palace, delivery: Delivery) -> Answer:
    await palace.fetch(["probe"])  # fails, with the cause, unless the hub can read its palace
    extension = await palace.extension()
    hub = HubStatus(
        version=palace.capabilities.version,
        healthy=True,
        extension=extension.version if extension else None,
        tuned=extension.tuned if extension else False,
    )
    modes = {
        mode: ModeSupport(support="partial" if limits else "full", limits=limits)
        for mode, limits in _limits(palace.capabilities).items()
    }
    return Answer([Status(gateway_version=__version__, hub=hub, modes=modes)])


def _limits(hub: Capabilities) -> dict[str, list[str]]:
    def unless(able: bool, limit: str) -> list[str]:
        return [] if able else [limit]

    sources = unless(hub.has(ReadTool.FACTS), "Facts have no source file or evidence.")
    listing = unless(
        hub.has(ReadTool.NEWEST), f"A listing examines at most {MAX_EXAMINED:,} drawers."
    )
    whole_timeline = hub.has(ReadTool.FACTS) or hub.takes(ReadTool.KG_TIMELINE, "offset")
    timeline = unless(whole_timeline, "Without an entity, only the oldest 100 facts are examined.")
    return {
        "semantic": unless(
            hub.takes(ReadTool.SEARCH, "since"), f"Dates are applied to the best {MAX_HITS} hits."
        ),
        "verbatim": unless(
            hub.has(ReadTool.FIND), f"Only the best {MAX_HITS} candidates are examined."
        ),
        "entity": sources,
        "temporal": timeline + sources + listing,
        "recall": [],
        "wings": [],
        "drawers": listing,
        "diary": listing,
        "wake-up": unless(
            hub.has(ReadTool.OUTLINE), f"At most {OUTLINE_PAGES} pages of a wing are examined."
        ),
    }
