"""Refs: `mempalace:<wing>/<room>/<drawer-id>`. Users store them, so the format never changes.

A mined drawer's id is its place in its file, so an edit can give the id to other text. A pinned
ref adds `@` and the start of the text's SHA-256, which says what text was meant.
"""

from urllib.parse import quote, unquote

SCHEME = "mempalace:"
PIN_DIGITS = 8


def make_ref(wing: str, room: str, drawer_id: str) -> str:
    return SCHEME + "/".join(quote(part, safe="") for part in (wing, room, drawer_id))


def pinned(ref: str, sha256: str) -> str:
    return f"{ref}@{sha256[:PIN_DIGITS]}"


def drawer_id_of(ref: str) -> str:
    """The id in a ref, or a bare id as it is. Wing and room are ignored, since drawers move."""
    ref = ref.strip()
    if not ref.lower().startswith(SCHEME):
        return ref
    parts = ref[len(SCHEME) :].split("/")
    if len(parts) != 3 or not parts[2]:
        raise ValueError(
            "must be mempalace:<wing>/<room>/<drawer-id>, or a bare id. In a URL, a ref's own % "
            "signs need encoding too (curl --data-urlencode does it)"
        )
    return unquote(parts[2])


def wing_of(ref: str) -> str:
    """For a ref that `make_ref` has just made. Empty if the drawer has no wing."""
    return unquote(ref.removeprefix(SCHEME).partition("/")[0])
