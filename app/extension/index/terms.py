"""Turn text into terms: the units by which a query and a stored text are matched.

A word gives a few terms, such as its stem and its first letters, so that another form of the
word matches in part. Only a word's script is looked at. No language is guessed.
"""

import re
import unicodedata
import zlib
from collections.abc import Iterator

from Stemmer import Stemmer

PREFIX_LETTERS = 4
QUERY_TERMS = 200  # bounds the cost of a search

# Words that frame a question. Notes and code seldom use some of them, so they would look telling.
_FUNCTION_WORDS = frozenset(
    """a about an and are as at be been by can could did do does for from had has have he her his
    how i in is it its of on or s she should that the their these they this those to was we were
    what when where which who whom whose why with would you""".split()  # noqa: SIM905
)

# Python's \w leaves out combining marks, which Hindi, Thai and others write their vowels with.
_MARKS = "".join(c for c in map(chr, range(0x10000)) if unicodedata.category(c).startswith("M"))
# Chinese, Japanese and Korean, where one character is a syllable or more.
_SYLLABIC = (
    r"\u3005-\u3007\u3040-\u30ff\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff\U00020000-\U0003ffff"
)
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese, Khmer
_SEMITIC = r"\u0590-\u06ff"  # Hebrew, Arabic

# Characters that a writer may add or leave out: soft hyphens, joiners, variation selectors,
# Hebrew and Arabic vowel signs, the Arabic stretching stroke, and the Hindi dot for loan sounds.
_OPTIONAL = re.compile(
    r"[\u00ad\u200d\u2060\ufe00-\ufe0f\u0591-\u05bd\u05bf\u05c1\u05c2"
    r"\u0640\u064b-\u065f\u0670\u093c]"
)
_WORD = re.compile(rf"\w[\w{_MARKS}]*")
_SCRIPT_RUN = re.compile(
    rf"(?P<syllabic>[{_SYLLABIC}]+)|(?P<unspaced>[{_UNSPACED}]+)|(?P<semitic>[{_SEMITIC}]+)"
    rf"|[^{_SYLLABIC}{_UNSPACED}{_SEMITIC}]+"
)
_LETTER_WITH_MARKS = re.compile(rf".[{_MARKS}]*")
_IDENTIFIER_BREAK = re.compile(
    r"_+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})|(?<=\D)(?=\d)|(?<=\d)(?=\D)"
)
_ACCENTS = re.compile(r"[\u0300-\u036f]")
# Letters that are often typed in a plainer form, though Unicode gives them no accent to remove.
_PLAIN_LETTERS = str.maketrans("ıđłøأإآىیةک", "idloاااييهك")  # noqa: RUF001
_STEMMER_BY_SCRIPT = {"CYRILLIC": "russian", "GREEK": "greek", "DEVANAGARI": "hindi"}

Term = tuple[int, float]  # its hash, and the share of a word that it stands for


def split_words(text: str) -> list[str]:
    return _WORD.findall(_OPTIONAL.sub("", unicodedata.normalize("NFKC", text)))


def query_terms(query: str) -> dict[int, float]:
    """The hash of each term to look for, with the share of a word that it stands for."""
    words = list(dict.fromkeys(split_words(query)))
    telling = [word for word in words if word.casefold() not in _FUNCTION_WORDS]
    analyzer = Analyzer()
    terms = list(dict(term for word in telling or words for term in analyzer.terms(word)).items())
    # In a long query, the question usually comes before or after the pasted material.
    del terms[QUERY_TERMS // 2 : -QUERY_TERMS // 2]
    return dict(terms)


class Analyzer:
    """Finds the terms of words. Its stemmers have state, so threads must not share one."""

    def __init__(self) -> None:
        self._english = Stemmer("english", 0)
        self._stemmers = {script: Stemmer(name, 0) for script, name in _STEMMER_BY_SCRIPT.items()}

    def terms(self, word: str) -> list[Term]:
        found = self._identifier(word) if word.isascii() else self._mixed_scripts(word)
        return [(zlib.crc32(term.encode()), share) for term, share in found]

    def _mixed_scripts(self, word: str) -> Iterator[tuple[str, float]]:
        for match in _SCRIPT_RUN.finditer(word):
            run = match[0]
            if match["syllabic"]:
                yield from _letter_groups(list(run), sizes=(1, 2), share=1 / 3)
            elif match["unspaced"]:
                yield from _letter_groups(
                    _LETTER_WITH_MARKS.findall(run), sizes=(2, 3), share=1 / 6
                )
            elif match["semitic"]:
                # Articles and prepositions join the front of a word, so its start tells little.
                letters = list(f" {run.translate(_PLAIN_LETTERS)} ")
                yield from _letter_groups(letters, sizes=(3, 4), share=1 / (2 * len(run)))
            else:
                yield from self._identifier(run)

    def _identifier(self, word: str) -> Iterator[tuple[str, float]]:
        """The terms of each part of `snake_case` or `camelCase`, and of the parts joined."""
        parts = [part.casefold() for part in _IDENTIFIER_BREAK.split(word) if part]
        if len(parts) > 1:
            yield self._stem("".join(parts)), 1
        for part in parts:
            plain = _without_accents(part)
            if len(plain) < PREFIX_LETTERS:
                yield self._stem(part), 1
            else:
                yield self._stem(part), 1 / 2
                yield plain[:PREFIX_LETTERS] + "*", 1 / 2  # the star sets it apart from a stem
            if plain != part:  # in Vietnamese, for one, accents are all that tell words apart
                yield part, 1 / 2

    def _stem(self, word: str) -> str:
        if stemmer := self._stemmers.get(unicodedata.name(word[0], "").partition(" ")[0]):
            return _without_accents(stemmer.stemWord(word))
        return str(self._english.stemWord(_without_accents(word)))


def _without_accents(word: str) -> str:
    if word.isascii():
        return word
    return _ACCENTS.sub("", unicodedata.normalize("NFD", word)).translate(_PLAIN_LETTERS)


def _letter_groups(
    letters: list[str], sizes: tuple[int, ...], share: float
) -> Iterator[tuple[str, float]]:
    """Overlapping groups of letters, for scripts in which spaces do not set words apart."""
    for size in sizes:
        for start in range(max(len(letters) - size, 0) + 1):
            yield "".join(letters[start : start + size]), share
