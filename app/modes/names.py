"""From the names that a caller typed to those that the palace has."""

import re
from collections.abc import Collection, Sequence

from rapidfuzz import fuzz, process

from app.hub.palace import Palace, Taxonomy
from app.hub.records import Scope
from app.matching.forms import compose
from app.models.envelope import Caveats, NoticeCode
from app.models.errors import quote
from app.models.requests import ScopedRequest

MAX_SUGGESTIONS = 3
_SEPARATORS = re.compile(r"[-_ ]")


async def scope_of(request: ScopedRequest, palace: Palace) -> Scope | None:
    """None when the request names nothing that exists, and so can have no results."""
    found = await resolve(palace, request.wing, request.room)
    return Scope(*found, request.window) if found else None


async def resolve(
    palace: Palace, wings: Sequence[str], room: str | None = None
) -> tuple[tuple[str, ...], str | None] | None:
    # Memory is trusted only for "it exists": a wing made a moment ago must be found.
    taxonomy = palace.remembered_taxonomy()
    if any(wing not in taxonomy for wing in wings) or (
        room and room not in _rooms(taxonomy, wings)
    ):
        taxonomy = await palace.taxonomy()
    found = resolve_wings(wings, taxonomy, palace.caveats)
    if wings and not found:
        return None
    if room is None:
        return found, None
    room = _resolve(room, _rooms(taxonomy, found), "room", NoticeCode.UNKNOWN_ROOM, palace.caveats)
    return (found, room) if room else None


def resolve_wings(wings: Sequence[str], taxonomy: Taxonomy, caveats: Caveats) -> tuple[str, ...]:
    found = (_resolve(wing, taxonomy, "wing", NoticeCode.UNKNOWN_WING, caveats) for wing in wings)
    return tuple(dict.fromkeys(filter(None, found)))


def suggesting(names: Sequence[str]) -> str:
    return f" Nearest: {', '.join(map(quote, names[:MAX_SUGGESTIONS]))}." if names else ""


def _rooms(taxonomy: Taxonomy, wings: Sequence[str]) -> set[str]:
    return {room for wing in wings or taxonomy for room in taxonomy[wing]}


def _resolve(
    asked: str, known: Collection[str], kind: str, unknown: NoticeCode, caveats: Caveats
) -> str | None:
    if asked in known:
        return asked
    alike = [name for name in known if _plain(name) == _plain(asked)]
    if len(alike) == 1:
        caveats.note(NoticeCode.NAME_RESOLVED, f"Used {kind} {quote(alike[0])} for {quote(asked)}.")
        return alike[0]
    nearest = process.extract(asked, sorted(known), scorer=fuzz.WRatio, processor=_plain)
    where = " in the wings that were asked" if kind == "room" else ""
    suggestion = suggesting([name for name, *_ in nearest])
    caveats.note(unknown, f"There is no {kind} {quote(asked)}{where}.{suggestion}")
    return None


def _plain(name: str) -> str:
    return _SEPARATORS.sub("", compose(name).casefold())
