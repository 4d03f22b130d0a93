"""The names that the core's filters take. Mining can store others."""

import re

from app.hub.session import USE_EXTENSION
from app.models.errors import InvalidRequest, quote

_FILTERABLE = re.compile(r"[^\W_]|[^\W_][\w .'-]{0,126}[^\W_]")


def is_filterable(name: str) -> bool:
    return _FILTERABLE.fullmatch(name) is not None and ".." not in name


def require_filterable(wing: str | None, room: str | None, *, liftable: bool = True) -> None:
    for parameter, name in (("wing", wing), ("room", room)):
        if name is not None and not is_filterable(name):
            remedy = USE_EXTENSION if liftable else "Or move its drawers to a plainer name."
            raise InvalidRequest(
                f"{parameter} {quote(name)} exists, but the hub can only filter this by names of "
                f"letters, digits, spaces and _.'- inside. Ask without {parameter}. {remedy}"
            )
