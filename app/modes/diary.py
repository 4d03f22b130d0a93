"""An agent's diary, newest entry first.

The core's `diary_read` gives neither ids nor whole entries, so this lists the diary room instead.
"""

from app.hub.palace import Palace
from app.hub.records import DIARY_ROOM, Scope
from app.models.envelope import Drawer, NoticeCode
from app.models.errors import quote
from app.models.requests import DiaryRequest
from app.modes.answer import Answer, Delivery
from app.modes.names import resolve


async def diary(request: DiaryRequest, palace: Palace, delivery: Delivery) -> Answer:
    found = await resolve(palace, request.wing)
    if found is None:
        return Answer([])
    scope = Scope(found[0], DIARY_ROOM, agent=request.agent_name.lower())
    entries: list[Drawer] = []
    async for entry in palace.newest(scope, None, request.last_n):
        entries.append(entry.present(palace.zone))
        if len(entries) == request.last_n:
            break
    if not entries and palace.caveats.complete:
        palace.caveats.note(
            NoticeCode.UNKNOWN_AGENT, f"{quote(request.agent_name)} has no diary entries here."
        )
    return Answer(entries)
