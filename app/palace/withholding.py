"""What must not leave the palace: drawers that opted out, and anything that holds a secret."""

import re
from collections.abc import Iterable, Mapping
from typing import Any, Protocol

from app.contract.records import StoredDrawer
from app.contract.secrecy import Secrecy, Trace
from app.palace.credentials import holds_credential
from app.palace.credentials.halves import ends_in_secret, starts_in_secret

# Shorter secrets, such as a hub token typed by hand, would match ordinary words.
MIN_OWN_SECRET_CHARS = 12

# Mining a conversation puts "> " before the user's turns.
_OPT_OUT = re.compile(r"[\s\ufeff]*+(?:> )?\[no-memory\][ \t]*+(?:[\r\n]|\Z)", re.IGNORECASE)
_LABELS = ("wing", "room", "source_file", "added_by", "agent", "topic")


class Triple(Protocol):
    """A fact, as the gateway or the hub holds it."""

    @property
    def subject(self) -> str: ...
    @property
    def predicate(self) -> str: ...
    @property
    def object(self) -> str: ...
    @property
    def source_file(self) -> str | None: ...


class Withholding:
    def __init__(self, own_secrets: Iterable[str], *, enabled: bool) -> None:
        self._own_secrets = [text for text in own_secrets if len(text) >= MIN_OWN_SECRET_CHARS]
        self._enabled = enabled
        self.secrecy = Secrecy(enabled, tuple(map(Trace.of, self._own_secrets)))

    def hides_drawer(self, drawer: StoredDrawer) -> bool:
        place = {"wing": drawer.wing, "room": drawer.room}
        return self.hides_stored(drawer.content, drawer.metadata | place)

    def hides_stored(self, text: str, metadata: Mapping[str, Any]) -> bool:
        """Takes a drawer as the core stores it, with its wing and room among the metadata."""
        if self._enabled and (_OPT_OUT.match(text) or _holds_half_a_secret(text, metadata)):
            return True
        labels = [label for label in map(metadata.get, _LABELS) if label and isinstance(label, str)]
        return self.hides(text) or self.hides("\n".join(labels))

    def hides_fact(self, fact: Triple) -> bool:
        # Written as an assignment, so that a predicate such as has_password names its object.
        return self.hides(
            f"{fact.subject}\n{fact.predicate}: {fact.object}\n{fact.source_file or ''}"
        )

    def hides(self, text: str) -> bool:
        return self._enabled and (
            any(map(text.__contains__, self._own_secrets)) or holds_credential(text)
        )


def _holds_half_a_secret(text: str, metadata: Mapping[str, Any]) -> bool:
    """Mining numbers the drawers that it cuts a file into."""
    place = metadata.get("chunk_index")
    return isinstance(place, int) and (
        ends_in_secret(text) or (place > 0 and starts_in_secret(text))
    )
