"""Which wings a caller may see. A wing is the part of a palace that holds one project."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate

from app.contract.secrecy import Secrecy

WingList = tuple[str, ...]  # an entry may end in *, which stands for any ending

EVERY_WING = "*"
MAX_LIST_ENTRIES = 100
MAX_ENTRY_CHARS = 128
MAX_HOOK_NAME_CHARS = 120
HOOKS_FALLBACK_WING = "sessions"  # for a folder whose name has no letter or digit
# Up to MemPalace 3.10, the hooks file the transcripts of every project in the first of these.
# `mine` uses the second for an agent's transcripts when it is given no wing.
POOLED_WINGS = ("sessions", "wing_api")
# The core's hooks file the diary of project `x` in the wing `wing_x`.
DIARY_WING_PREFIX = re.compile(r"\Awing[-_ ]", re.IGNORECASE)

_SEPARATORS = re.compile(r"[-_\s]")
# Claude Code keeps transcripts in a folder that is named after the project's path, with a dash for
# each character that is no ASCII letter or digit.
_TRANSCRIPT_FOLDER = re.compile(
    r"""\.claude[/\\]projects[/\\] (?: (?:[A-Z]-)? -(?:home|Users)-[^-/\\]+ )?
    (?P<project>[^/\\]*?) (?: --claude-worktrees-[^/\\]* )? [/\\]""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Access:
    """A caller's limits. The default has none."""

    token_wings: WingList | None = None  # from a device token
    header_wings: WingList | None = None  # from X-Wings, which can only narrow
    private_wings: WingList = ()  # hidden, unless `token_wings` opens them
    show_unsourced_facts: bool = False
    show_wingless_drawers: bool = False
    secrecy: Secrecy = Secrecy()  # noqa: RUF009 - frozen

    @property
    def is_limited(self) -> bool:
        """Whether some wing could be hidden. This never depends on which wings exist, since the
        answer would then tell a caller of hidden ones."""
        return self._is_held_to_a_list or (self.token_wings is None and bool(self.private_wings))

    @property
    def _is_held_to_a_list(self) -> bool:
        lists = self.token_wings, self.header_wings
        return any(entries is not None and EVERY_WING not in entries for entries in lists)

    @property
    def hides_unsourced_facts(self) -> bool:
        return self.is_limited and not self.show_unsourced_facts

    def sees(self, wing: str) -> bool:
        """An empty `wing` stands for drawers that have none. They could belong to any wing, so
        only a caller without limits sees them all. `sees_drawer` decides on one of them."""
        if not wing:
            return not self.is_limited
        if self.header_wings is not None and not covers(self.header_wings, wing):
            return False
        is_private = hides(self.private_wings, wing)
        if self.token_wings is None:
            return not is_private
        return covers(self.token_wings, wing, whole_words=is_private)

    def sees_drawer(self, wing: str, file_wings: Collection[str] | None, path: str = "") -> bool:
        """Decides on one drawer. If its wing names no project, its file's `path` may.

        A drawer with no wing is seen by those who see all of `file_wings`, the wings of the other
        drawers from its file. That is None if they are not known, and it holds an empty name if
        the drawer may belong to none of them.
        """
        if (not wing or wing in POOLED_WINGS) and self._is_hidden_transcript(path):
            return False
        if wing or file_wings is None or not self.is_limited:
            return self.sees(wing)
        sees_strays = self.show_wingless_drawers and not self._is_held_to_a_list
        return all(self.sees(other) if other else sees_strays for other in file_wings or [""])

    def _is_hidden_transcript(self, path: str) -> bool:
        folder = _TRANSCRIPT_FOLDER.search(path)
        projects = _private_projects(self.private_wings, folder["project"]) if folder else ()
        return bool(projects) and not any(map(self.sees, projects))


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
def covers(entries: WingList, wing: str, *, whole_words: bool = False) -> bool:
    """Whether an entry names this wing or its project. With `whole_words`, a `*` cannot stand
    for the rest of a word, so that `work-*` covers `work-notes` but not `workout`."""
    project = DIARY_WING_PREFIX.sub("", wing)
    return any(
        _matches(entry, project, whole_words)
        # `win-*` must not cover every project's diary just because each begins with `wing_`.
        or (plain_name(entry).startswith("wing") and _matches(entry, wing, whole_words))
        for entry in entries
    )


@lru_cache(maxsize=16_384)
def hides(private_wings: WingList, wing: str) -> bool:
    """Whether this wing is private. A private entry covers two more names than a token's does,
    because the core's hooks fall back on them."""
    # A name that comes from a transcript's folder has kept only its ASCII letters and digits.
    names = (entry for entry in private_wings if re.fullmatch(r"[^*]*[A-Za-z][^*]*", entry))
    flattened = [re.sub(r"\W", "_", name, flags=re.ASCII) for name in names]
    if any(not entry.endswith("*") and "" in _hook_names(entry) for entry in private_wings):
        flattened.append(HOOKS_FALLBACK_WING)
    return covers((*private_wings, *flattened), wing)


@lru_cache(maxsize=16_384)
def _private_projects(private_wings: WingList, folder: str) -> tuple[str, ...]:
    """A dash in `folder` may or may not stand for a slash, so each ending could be the project."""
    endings = (folder[dash.end() :] for dash in re.finditer(r"-(?=[^-])", folder))
    return tuple(ending for ending in endings if hides(private_wings, ending))


def _matches(entry: str, name: str, whole_words: bool) -> bool:
    if not entry.endswith("*"):
        return plain_name(name) in map(plain_name, (entry, *filter(None, _hook_names(entry))))
    stem = entry[:-1]
    if not whole_words and plain_name(name).startswith(plain_name(stem)):
        return True
    # `work*` covers `work` itself, while `work-*` asks for a separator after it.
    if not stem or _begins_with_words(name if _SEPARATORS.match(stem[-1]) else f"{name} ", stem):
        return True
    # The hooks make `c` of `C++`, and `C++*` must not cover every wing that begins with a c.
    renamed = (made for made in _hook_names(stem) if plain_name(made) not in ("", plain_name(stem)))
    return any(_begins_with_words(f"{name} ", made) for made in renamed)


def _begins_with_words(name: str, stem: str) -> bool:
    """Whether `name` begins with `stem`, and a separator follows it there."""
    return plain_name(stem) in accumulate(_SEPARATORS.split(caseless(name))[:-1])


@lru_cache(maxsize=1024)
def _hook_names(folder: str) -> tuple[str, ...]:
    """The wings that the core's hooks make of a folder's name. There are two, because a file
    system may store an accent apart from its letter, and the hooks take it for punctuation."""
    spellings = (unicodedata.normalize(form, folder).lower() for form in ("NFC", "NFD"))
    words = (re.sub(r"[^\w.']", "_", re.sub(r"\.+", ".", name)) for name in spellings)
    return tuple(name[:MAX_HOOK_NAME_CHARS].strip("_.'") for name in words)


@lru_cache(maxsize=16_384)
def plain_name(name: str) -> str:
    """The form in which wings and rooms are compared: without case, `-`, `_` and spaces."""
    return _SEPARATORS.sub("", caseless(name))


def caseless(name: str) -> str:
    return unicodedata.normalize("NFC", name.casefold())
