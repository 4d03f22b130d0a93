"""Notices that both readers give."""

from collections.abc import Collection

from app.contract.scope import Scope
from app.models.envelope import Caveats, NoticeCode
from app.models.errors import quote


def note_unknown(caveats: Caveats, scope: Scope, names: Collection[str]) -> None:
    for by, wanted in scope.filters:
        if by.unknown and by.name in names:
            code, words = by.unknown
            caveats.note(NoticeCode(code), f"No drawer here {words} {quote(wanted)}.")
