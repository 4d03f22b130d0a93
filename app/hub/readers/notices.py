"""Notices that both readers give."""

from collections.abc import Iterable

from app.contract.scope import Filter, Scope
from app.models.envelope import Caveats, NoticeCode
from app.models.errors import quote

_UNKNOWN: dict[Filter, tuple[NoticeCode, str]] = {
    "source_file": (NoticeCode.UNKNOWN_FILE, "comes from a file whose path ends in"),
    "by_agent": (NoticeCode.UNKNOWN_AGENT, "was written by the agent"),
    "by_device": (NoticeCode.UNKNOWN_DEVICE, "was written on the device"),
}


def note_unknown(caveats: Caveats, scope: Scope, filters: Iterable[Filter]) -> None:
    for name in filters:
        code, wording = _UNKNOWN[name]
        caveats.note(code, f"No drawer here {wording} {quote(getattr(scope, name))}.")
