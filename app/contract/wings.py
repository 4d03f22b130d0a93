"""Which wings a caller may see. A wing is the part of a palace that holds one project."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

WingList = tuple[str, ...]  # an entry may end in *, which stands for any ending

MAX_LIST_ENTRIES = 100
MAX_ENTRY_CHARS = 128
# The core's hooks file the diary of project `x` in the wing `wing_x`.
DIARY_WING_PREFIX = re.compile(r"\Awing[-_ ]", re.IGNORECASE)

_SEPARATORS = re.compile(r"[-_\s]")


@dataclass(frozen=True)
class Access:
    """A caller's limits. The default has none."""

    token_wings: WingList | None = None  # from a device token
    header_wings: WingList | None = None  # from X-Wings, which can only narrow
    private_wings: WingList = ()  # hidden, unless `token_wings` covers them
    show_unsourced_facts: bool = False

    @property
    def is_limited(self) -> bool:
        return bool(self.private_wings) or (self.token_wings, self.header_wings) != (None, None)

    @property
    def hides_unsourced_facts(self) -> bool:
        return self.is_limited and not self.show_unsourced_facts

    def sees(self, wing: str) -> bool:
        """`wing` is empty for a drawer that has none."""
        if self.header_wings is not None and not covers(self.header_wings, wing):
            return False
        if self.token_wings is not None:
            return covers(self.token_wings, wing)
        return not covers(self.private_wings, wing)

    def sees_fact(self, source_wing: str | None) -> bool:
        """A fact has no wing, so it goes with the drawer that it came from, if that is known."""
        return not self.hides_unsourced_facts if source_wing is None else self.sees(source_wing)


def parse_wing_list(text: str) -> WingList:
    """Raises ValueError, whose message reads on from the name of the setting or header."""
    entries = [entry for part in text.split(",") if (entry := part.strip().strip("\"'").strip())]
    if not entries:
        raise ValueError("names no wing")
    if len(entries) > MAX_LIST_ENTRIES or max(map(len, entries)) > MAX_ENTRY_CHARS:
        raise ValueError(
            f"may have {MAX_LIST_ENTRIES} entries of {MAX_ENTRY_CHARS} characters at most"
        )
    if any("*" in entry[:-1] for entry in entries):
        raise ValueError("may have * only at the end of an entry, as in work-*")
    if not all(entry.isprintable() for entry in entries):
        raise ValueError("cannot hold control characters")
    return tuple(dict.fromkeys(entries))


@lru_cache(maxsize=16_384)
def covers(entries: WingList, wing: str) -> bool:
    """A drawer with no wing is outside every list."""
    name, project = plain_name(wing), plain_name(DIARY_WING_PREFIX.sub("", wing))
    return bool(wing) and any(
        # `win-*` must not cover every project's diary just because each begins with `wing_`.
        _matches(entry, project) or (entry.startswith("wing") and _matches(entry, name))
        for entry in map(plain_name, entries)
    )


def _matches(entry: str, name: str) -> bool:
    return name.startswith(entry[:-1]) if entry.endswith("*") else name == entry


@lru_cache(maxsize=16_384)
def plain_name(name: str) -> str:
    """The form in which wings and rooms are compared: without case, `-`, `_` and spaces."""
    return _SEPARATORS.sub("", caseless(name))


def caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
