"""Drawers that hold a text."""

from pydantic import TypeAdapter

from app.hub.palace import Palace
from app.hub.records import Match, Rank
from app.hub.tools import ReadTool
from app.matching.needle import Needle
from app.models.envelope import Drawer
from app.models.requests import VerbatimRequest
from app.modes.answer import Answer, Delivery, Pager
from app.modes.names import scope_of

_RANK = TypeAdapter(Rank)


async def verbatim(request: VerbatimRequest, palace: Palace, delivery: Delivery) -> Answer:
    source = "extended" if palace.capabilities.has(ReadTool.FIND) else "stock"
    pager = Pager[Match, Rank](request, _RANK, lambda m: m.rank, request.limit, source=source)
    after = pager.after
    scope = await scope_of(request, palace)
    if scope is None:
        return Answer([])
    needle = Needle(request.query, near=request.match == "near")
    matches = await pager.take(palace.find(needle, scope, after, pager.wanted), palace)
    return pager.answer([_marked(match, needle, palace) for match in matches])


def _marked(match: Match, needle: Needle, palace: Palace) -> Drawer:
    drawer = match.drawer.present(palace.zone)
    drawer.score = match.rank[0]
    drawer.spans = [list(span) for span in needle.spans(drawer.text)]
    return drawer
