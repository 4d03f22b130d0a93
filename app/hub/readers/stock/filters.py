"""Which parts of a scope the core can apply. The rest is applied here, to what it returns."""

import re

from pydantic import BaseModel

from app.contract.clocks import Window
from app.contract.paths import names_path, only_name
from app.contract.records import NO_NAME, DrawerSummary, Taxonomy, file_name, path_parts
from app.contract.scope import Scope
from app.hub.session import USE_EXTENSION, Session
from app.hub.tools import CoreTool
from app.models.envelope import NoticeCode

MAX_WINGS_ASKED = 20
# Mining can store other names, which the core's filters then refuse.
_FILTERABLE = re.compile(r"[^\W_]|[^\W_][\w .'-]{0,126}[^\W_]")


class _Counts(BaseModel):
    taxonomy: Taxonomy


async def read_taxonomy(session: Session) -> Taxonomy:
    counts = (await session.call_core(CoreTool.GET_TAXONOMY, _Counts)).taxonomy
    # The core lists drawers that have no wing under this name.
    return {"" if wing == NO_NAME else wing: rooms for wing, rooms in counts.items()}


def for_core(name: str | None) -> str | None:
    """A wing or room as a filter for the core, or None if the core cannot filter by it."""
    usable = name and name != NO_NAME and _FILTERABLE.fullmatch(name) and ".." not in name
    return name if usable else None


def window_for_core(scope: Scope) -> Window:
    return scope.window if scope.clock == "filed" else Window()


async def wings_to_ask(session: Session, scope: Scope) -> list[str | None]:
    """A caller with limits is served wing by wing, so that other wings cannot crowd out theirs.
    None stands for asking without a wing."""
    names = scope.wings
    if not names and scope.access.is_limited:
        names = tuple(sorted(filter(scope.access.sees, await read_taxonomy(session))))
    elif not names:
        return [None]
    wings: list[str | None] = [None]
    if len(names) <= MAX_WINGS_ASKED:
        wings = list(dict.fromkeys(map(for_core, names)))
    if None in wings and scope.access.is_limited:
        # Said every time: saying it only when something was cut would tell of the other wings.
        session.caveats.may_miss(
            NoticeCode.NOT_EXHAUSTIVE,
            "This hub cannot filter by all of your wings, so some drawers may be missing. "
            + USE_EXTENSION,
        )
    return wings


def may_tell_of_cut(scope: Scope, wing: str | None) -> bool:
    """See `wings_to_ask`: a call with no wing also meets drawers that the caller may not see."""
    return wing is not None or not scope.access.is_limited


def has_file_name(scope: Scope, drawer: DrawerSummary) -> bool:
    """The core's listings give a file's name, but not its folders."""
    wanted, name = file_name(scope.source_file), file_name(drawer.label("source_file"))
    return scope.source_file is None or names_path(wanted or "", name or "")


def can_tell_files(session: Session, scope: Scope) -> bool:
    """Whether a listing can answer for `source_file`. Notes any part that it cannot compare."""
    wanted, why = scope.source_file or "", "This hub lists files without their folders, so"
    has_folder = len(path_parts(wanted)) > 1 or wanted.endswith(("/", "\\"))
    if has_folder and only_name(wanted) is None:
        message = f"{why} it cannot find those of one. {USE_EXTENSION}"
        session.caveats.may_miss(NoticeCode.UNSUPPORTED_BY_HUB, message)
        return False
    if has_folder:
        message = f"{why} only the name in source_file was compared. {USE_EXTENSION}"
        session.caveats.note(NoticeCode.UNSUPPORTED_BY_HUB, message)
    return True
