"""The phrases of a count: a text matches if it holds any of them, in upper or lower case."""

from collections.abc import Iterable
from unicodedata import normalize

from app.matching.forms import lower


class Phrases:
    def __init__(self, phrases: Iterable[str]) -> None:
        # An accent may be stored as part of its letter or after it, so both are looked for.
        spellings = {lower(normalize(form, one)) for one in phrases for form in ("NFC", "NFD")}
        self.spellings = tuple(sorted(spellings))

    def are_in(self, text: str) -> bool:
        """True if there are none."""
        return not self.spellings or any(map(lower(text).__contains__, self.spellings))


def seam(text: str, at: int) -> int:
    """The two characters around a position, in lower case, as one number. It is 0 at the start.

    A phrase can lie across two chunks only if it holds the seam at which they meet.
    """
    pair = lower(text[at - 1 : at + 1]) if at else ""
    return ord(pair[0]) << 32 | ord(pair[1]) if len(pair) == 2 else 0
