"""What must not leave the palace: opted-out drawers, keys and tokens.

The patterns are narrow on purpose. Prose about passwords, hashes and UUIDs has to pass.
"""

import re
from collections.abc import Iterable

from app.hub.records import StoredDrawer, StoredFact

# Shorter secrets, such as a hub token typed by hand, would match ordinary words.
MIN_OWN_SECRET_CHARS = 12

# Mining a conversation puts "> " before the user's turns.
_OPT_OUT = re.compile(r"[\s\ufeff]*(?:> )?\[no-memory\][ \t]*(?:[\r\n]|\Z)", re.IGNORECASE)

_TOKEN_FORMATS = {
    "gateway": r"mpg_[\w-]{43}",
    "GitHub": r"gh[pousr]_[A-Za-z0-9]{36}|github_pat_\w{40}",
    "GitLab": r"glpat-[\w-]{20}",
    "AWS": r"A[KS]IA[A-Z0-9]{16}\b",
    "Google": r"AIza[\w-]{35}",
    "Slack": r"xox[abeprs]-\d[\w-]{9}|hooks\.slack\.com/services/T\w+/B\w+/\w{20}",
    "Anthropic, OpenAI": r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{24}|sk-[A-Za-z0-9]{32}",
    "Stripe": r"sk_live_[A-Za-z0-9]{20}|rk_live_[A-Za-z0-9]{20}",
    "npm": r"npm_[A-Za-z0-9]{36}",
    "PyPI": r"pypi-AgE[\w-]{40}",
    "Hugging Face": r"hf_[A-Za-z0-9]{34}\b",
    "age": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "JWT": r"eyJ[\w-]{8,512}\.eyJ[\w-]{8,4096}\.[\w-]{16}",
}
_TOKEN = re.compile("|".join(_TOKEN_FORMATS.values()), re.ASCII)
# A token starts a word, though JSON's \n or a URL's %3D may stand right before it.
_MID_WORD = re.compile(r"(?<=[A-Za-z0-9])(?<!\\[nrt])(?<!%[0-9A-F]{2})")

# A marker in mid-sentence is prose. One that ends its line, or borders on a key's body, is not.
_KEY_MARKER = re.compile(
    r"-----(?:BEGIN|END) [A-Z0-9 ]{0,20}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:[ \t]*(?:[\r\n]|\\[rn]|\Z)|[ \t]*[A-Za-z0-9+/]{20})"
)
# Mining cuts a key into several drawers, and those in the middle have no marker.
_PEM_LINE = r"[A-Za-z0-9+/]{64,76}"
_PEM_RUN = re.compile(rf"(?<![A-Za-z0-9+/]){_PEM_LINE}(?:[\s\"',>#]|\\[rn]){{1,40}}{_PEM_LINE}")
_NOT_HEX = re.compile(r"[G-Zg-z]")


class Withholding:
    def __init__(self, own_secrets: Iterable[str], *, enabled: bool) -> None:
        self._own_secrets = [text for text in own_secrets if len(text) >= MIN_OWN_SECRET_CHARS]
        self._enabled = enabled

    def hides_drawer(self, drawer: StoredDrawer) -> bool:
        if self._enabled and _OPT_OUT.match(drawer.content):
            return True
        labels = filter(None, map(drawer.label, ("source_file", "added_by", "agent", "topic")))
        return self.hides("\n".join([drawer.content, drawer.wing, drawer.room, *labels]))

    def hides_fact(self, fact: StoredFact) -> bool:
        return self.hides("\n".join([*fact.key, fact.source_file or ""]))

    def hides(self, text: str) -> bool:
        return self._enabled and (
            any(secret in text for secret in self._own_secrets)
            or any(not _MID_WORD.match(text, found.start()) for found in _TOKEN.finditer(text))
            or _KEY_MARKER.search(text) is not None
            or any(map(_looks_like_base64, _PEM_RUN.findall(text)))
        )


def _looks_like_base64(run: str) -> bool:
    """As against a list of SHA-256 digests, whose lines are 64 characters long too."""
    mixed_case = run != run.lower() and run != run.upper()
    return mixed_case and len(_NOT_HEX.findall(run)) > len(run) // 4
