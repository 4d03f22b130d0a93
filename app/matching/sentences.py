"""Finds the sentence in which a text speaks to a question, and reads what that sentence gives."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise

from app.matching.function_words import FRAME_WORDS, FUNCTION_WORDS
from app.matching.terms import SYLLABIC, forms_of, stem_of
from app.matching.values import Kind, kinds_asked_for, value_at

MAX_CHARS = 4_000  # of a text; this bounds the cost of a search
KEY_LETTERS = 6  # so that "formatter" is "format", which a stemmer does not see
REACH = 6  # how many words from the question's own a statement's answer may lie

_SENTENCE_END = re.compile(r"([.!?][\"')\]*]*(?=\s)|[\u3002\uff01\uff1f]|\n(?![a-z]))")
_LETTERS = rf"[^\W{SYLLABIC}]+"
_WORD = re.compile(rf"\d+(?:[.,:/-]\d+)+|{_LETTERS}(?:[.']{_LETTERS})*|[{SYLLABIC},;:()—$€£%]")
_PLAIN_QUOTES = {"\u2018": "'", "\u2019": "'", "\u201c": '"', "\u201d": '"'}
# In "start using tabs", nothing is said about a start.
_BEGINS_DOING = re.compile(r"[Ss]tart(?:ed|ing|s)? (?=to |\w+ing\b)")
_QUOTED = re.compile(r"""(?<!\w)['"`]@?([\w.]+)['"`](?!\w)""")
_ASKS_WHY = re.compile(
    r"\b(?:why|cause[ds]?|reason|what (?:broke|blocked|(?:went|was|is) wrong))\b", re.IGNORECASE
)
_GIVES_CAUSE = re.compile(
    r"""\b(?: because | caus(?:e|ed|es|ing) | culprit | turn(?:s|ed)\ out | that.s\ why | due\ to
      | (?:problem|issue|reason|bug)\W{0,3}(?:is|was|:) | aha?\b | found\ (?:it|the) )""",
    re.IGNORECASE | re.VERBOSE,
)
_MAY_HAVE_VALUE = re.compile(r"\w [A-Z]\w|[\d_`]")
_RESTRICTION = re.compile(
    r"\b(?:for|of|in|on|at) (?:the |our |my )?(\w+)"
)  # "the limit for images"
_SETTING = re.compile(r"\bin (?:the |our )?([a-z]+)\W*$")
_DETERMINERS = frozenset({"", "the", "a", "an", "our", "my", "your", "their", "all", "every"})


@lru_cache(maxsize=100_000)
def key_of(word: str) -> str:
    """Equal for the forms of one word. Empty for a word that says nothing of the subject."""
    plain = word.casefold().removesuffix("'s")
    if plain.partition("'")[0] in FUNCTION_WORDS or plain in FRAME_WORDS or plain in ",;:()—$€£%":
        return ""
    return stem_of(plain)[:KEY_LETTERS] if plain.isalpha() else plain


def sentences_of(text: str) -> list[str]:
    pieces = [*_SENTENCE_END.split(_with_plain_quotes(text[:MAX_CHARS])), ""]
    return list(filter(None, map(str.strip, map(str.__add__, pieces[::2], pieces[1::2]))))


def _with_plain_quotes(text: str) -> str:
    for curly, plain in _PLAIN_QUOTES.items():
        text = text.replace(curly, plain)
    return text


def words_in(sentence: str) -> list[str]:
    """With the marks that end a clause."""
    return _WORD.findall(sentence)


def gives_cause(text: str) -> bool:
    return _GIVES_CAUSE.search(text, 0, MAX_CHARS) is not None


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"')]*").endswith(("?", "\uff1f"))


@dataclass
class Sentence:
    """One sentence, as an answer to a question."""

    text: str
    sequel: str  # the sentences right after it
    asked: frozenset[str]  # the keys of the question's words that it holds

    @cached_property
    def words(self) -> list[str]:
        return words_in(self.text)

    @cached_property
    def keys(self) -> list[str]:
        return list(map(key_of, self.words))

    @cached_property
    def core(self) -> range:
        """The places of the question's words, and of those near them."""
        at = [place for place, key in enumerate(self.keys) if key in self.asked] or [0]
        return range(max(at[0] - REACH, 0), min(at[-1] + REACH + 1, len(self.keys)))

    @property
    def is_focused(self) -> bool:
        """Words that are strewn over a long sentence are about different things."""
        return len(self.core) <= 2 * len(self.asked) + 3 * REACH

    @cached_property
    def values(self) -> dict[Kind, set[str]]:
        """Those in its core, less the old one in "from 10 to 50" and "50, not 10"."""
        quoted, values = _QUOTED.findall(self.text), dict[Kind, set[str]]()
        for at in self.core:
            word, key = self.words[at], self.keys[at]
            value = value_at(self.words, at)
            if word in quoted:
                value = "literal", word
            if value is None and key and word[0].isupper() and (at or self._opens_with_name):
                value = "name", key
            is_former = self.words[at - 1 : at] == ["not"] or (
                self.words[at - 1 : at] == ["from"] and "to" in self.words[at:]
            )
            if value and key not in self.asked and not is_former:
                values.setdefault(value[0], set()).add(value[1])
        return values

    @property
    def _opens_with_name(self) -> bool:
        """Any first word has a capital, so only what follows can show that it is a name."""
        return "".join(self.words[1:2]) in ("is", "has", "will") or self.words[0].endswith("'s")

    @property
    def setting(self) -> str:
        """Where it says that this holds: "tests" in "5 seconds in tests"."""
        return key_of(found[1]) if (found := _SETTING.search(self.text)) else ""

    @cached_property
    def qualifier(self) -> str:
        """Which one of the things asked about it means: "search" in "the search API"."""
        at = next((at for at, key in enumerate(self.keys) if key in self.asked), 0)
        before = ["", "", *self.words][at].casefold()
        if self.words[:at] == ["I"]:  # "I take 20 mg" and "Mum takes 40 mg" are about two people
            return "I"
        is_verb = at == 1 and self.words[0].endswith("ed")
        return self.keys[at - 1] if at and before in _DETERMINERS and not is_verb else ""


class Inquiry:
    def __init__(self, text: str, weigh: Callable[[str], float] = lambda _: 1) -> None:
        """`weigh` says how telling a word is."""
        keys = list(map(key_of, words := words_in(_with_plain_quotes(text))))
        self._weights = {key: weigh(word) for key, word in zip(keys, words, strict=True) if key}
        self.keys = frozenset(self._weights)
        self.asks_why = _ASKS_WHY.search(text) is not None
        self.kinds = kinds_asked_for(text)
        self._restrictions = list(map(key_of, _RESTRICTION.findall(text)))
        starts = {re.escape(form[:3]) for word in words if key_of(word) for form in forms_of(word)}
        self._may_hold_a_word = re.compile("|".join(sorted(starts))).search  # spares most sentences
        self._pairs = [pair for pair in pairwise(keys) if all(pair)]

    def statement_in(self, text: str) -> Sentence:
        """The sentence with most of the question's words. One that replies to a question in the
        text has that question's words too."""
        sentences = sentences_of(_BEGINS_DOING.sub("", text[:MAX_CHARS]))
        best, carried = ((0.0, False), 0, frozenset[str]()), frozenset[str]()
        for at, sentence in enumerate(sentences):
            if not (carried or self._may_hold_a_word(sentence.lower())):
                continue
            keys = list(map(key_of, words_in(sentence)))
            held = self.keys.intersection(keys)
            if len(held) > 1:
                held -= self._parted(keys)
            if is_question(sentence):
                carried = held
            elif held := held | carried:
                merit = self._weight(held), _MAY_HAVE_VALUE.search(sentence) is not None
                best, carried = (merit, at, held) if merit > best[0] else best, frozenset()
        _, at, asked = best
        return Sentence(
            "".join(sentences[at : at + 1]), " ".join(sentences[at + 1 : at + 3]), asked
        )

    def share_in(self, statement: Sentence) -> float:
        return self._weight(statement.asked) / (self._weight(self.keys) or 1)

    def means_another(self, statement: Sentence, than: Sentence) -> bool:
        """Whether two statements are about different things, though they share words."""
        if statement.qualifier and than.qualifier and statement.qualifier != than.qualifier:
            return True
        missing = than.asked - statement.asked
        subject = next(key for key in self._weights if key in than.asked)
        if missing & {subject, *self._restrictions}:
            return True
        # Another word stands in the place of one of the question's: "car key" for "house key".
        words = pairwise(zip(statement.keys, statement.words, strict=True))
        pairs = [(a, b) for (a, word), (b, _) in words if a and b and not word.endswith("ed")]
        firsts, seconds = {a for a, _ in pairs}, {b for _, b in pairs}
        return any(
            (a in missing and b in seconds) or (b in missing and a in firsts)
            for a, b in self._pairs
        )

    def _weight(self, keys: frozenset[str]) -> float:
        return math.fsum(map(self._weights.__getitem__, keys))

    def _parted(self, keys: list[str]) -> set[str]:
        """A word within the question's phrase makes it another thing: "test names" are not "test
        file names". This gives the first word of each phrase that is only found parted."""
        pairs = set(pairwise(keys))
        parted = {(a, c) for a, b, c in zip(keys, keys[1:], keys[2:], strict=False) if b}
        return {pair[0] for pair in self._pairs if pair in parted and pair not in pairs}
