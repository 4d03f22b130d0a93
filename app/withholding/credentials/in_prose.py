"""Secrets that a sentence gives away, as in "the password for the router is ..."."""

import re

from app.withholding.credentials.languages import IS, NOW, OF, PASSWORD_WORDS
from app.withholding.credentials.password_words import (
    is_passphrase,
    is_reference,
    is_surely_password,
    reads_like_password,
)
from app.withholding.credentials.rules import Rule, text_before
from app.withholding.credentials.secret_values import (
    could_be_secret,
    is_code,
    is_placeholder,
    looks_random,
)

_OPENS, _CLOSES = "\"'`«„“\u2018「『", "\"'`»“”\u2019」』"
# A value ends where a later script begins, because several of those put no space after it.
_VALUE = r"[!-~\u00bf-\u052f£§€]{4,200}+"
_IN_SENTENCE = r"[^\s=]{1,40}? (?<![.!?;])"
_STATEMENT = rf"""
    [^\W\d_]{{0,4}}? (?: [ -]?(?:code|number) )? [*`)]{{0,2}}+  # an ending, or Markdown
    (?P<whose> [ ] (?: {OF}[ ] | \( ) {_IN_SENTENCE} (?: [ ]{_IN_SENTENCE} ){{0,7}}?
      | [ ] (?P<noun>[\w-]{{2,20}}+) )??
    (?: (?: ,?[ ]{NOW} )? ,? \s{{1,2}} (?P<verb>{IS})
        (?! (?<=[ ]to) (?:[ ]\S{{1,40}}?){{1,5}}? (?:[ ]is|[ ]was|:)[ ] )  # "to the NAS is"
        (?: [ ]{NOW} )? (?: [ ]?: | (?=\s) )
      | ['\u2019]s(?=[ ])
      | [ ]? (?: :(?![?+=-]) | (?<=[ ]) (?: -{{1,2}}>? | [\u2013\u2014→] ) (?=[ ]) ) )
    [*]{{0,2}}+ \s{{0,8}}+ (?: ```\w{{0,9}}\s+ )? [*]{{0,2}}+  # Markdown
    (?: [\w.@-]{{2,40}}[ ]/[ ] )?  # a user's name
    (?: [{_OPENS}] [ ]? (?P<quoted>[^\n{_CLOSES}]{{4,200}}) [{_CLOSES}] | (?P<bare>{_VALUE}) )
"""
_NEXT_WORD = rf"""
    (?: [^\W\d_]{{0,4}} [ ]  # an ending
      | (?: [ ][\u0590-\u0eff]{{1,12}}+ ){{1,3}} :?[ ]  # a few words in Hebrew, Arabic or Hindi
      | [\u0590-\ud7ff]{{0,6}}? (?<=[码碼令是为為ドはをอ호는은]) [ :]{{0,2}}+ )  # "is", or nothing
    [{_OPENS}*]{{0,2}}+ (?P<bare>{_VALUE})
"""
_USER_AND_PASSWORD = rf"""
    (?: [ ]{OF} (?:[ ]{_IN_SENTENCE}){{1,5}}? )?? (?: : | [ ](?:is|are|with|as):? ) [ *`]{{1,4}}
    [\w.@-]{{2,40}}+ `? (?: [ ]?/[ ]? | : ) `? (?P<value>[^\s/]{{6,80}}+) (?!/)
"""
_TWELVE_WORDS = r"""
    [^\n:=]{0,40}? (?: [:=] | [ ]is ) [\s"'*]{0,4}+
    (?P<words> (?-i: (?: \d\d?[.)][ ] )? [a-z]{3,8}\b [\s,]{0,3}+ ){12} )
"""
_REST_OF_CLAUSE = re.compile(r"[^\n.,;!?()]{0,200}(?=[.,;!)]?(?:\s|\Z))")
_SENTENCE_END = re.compile(r"(?<=\w\w)\.\s|。|\n")
_NEARBY_CHARS = 80
_NEARBY_VALUE = re.compile(_VALUE)
_ACCOUNT = re.compile(r"wi-?fi|wlan|root|admin|router|db|ssh|vpn", re.IGNORECASE)
_CHANGE = re.compile(r"set|chang|updat|rotat", re.IGNORECASE)
_DIGIT = re.compile(r"\d")
_PIN = re.compile(r"\d{4,8}")


def _trimmed(value: str) -> str:
    """Without the sentence's punctuation. A last `!` stays, since passwords often end in one."""
    return value if value.endswith("...") else value.rstrip(f".,;:?)]}}*{_CLOSES}")


def _value_of(found: re.Match[str]) -> str:
    return found["quoted"].strip() if found["quoted"] else _trimmed(found["bare"])


def _speaks_of_something_else(word: str, found: re.Match[str]) -> bool:
    """As "the password policy is ..." and "I forgot the password to server01" do."""
    if not word.lower().startswith("pass"):
        return False
    if found["noun"] and not _ACCOUNT.fullmatch(found["noun"]):
        return True
    sentence = text_before(word, found, _NEARBY_CHARS) + found[0]
    return found["verb"] == "to" and not _CHANGE.search(sentence)


def _is_stated_password(word: str, found: re.Match[str]) -> bool:
    value = _value_of(found)
    if _speaks_of_something_else(word, found):
        return False
    if not could_be_secret(value):
        return _PIN.fullmatch(value) is not None and _is_stated_pin(word, found)
    if is_reference(value):
        return False
    if " " not in value and (reads_like_password(value) or looks_random(value)):
        return True
    if found["quoted"]:
        return bool(found["verb"]) and is_passphrase(value, quoted=True)
    # Plain words can be judged only in the languages whose adjectives `is_passphrase` knows.
    if (found["verb"] or "").lower() not in ("is", "was", "lautet"):
        return False
    clause = _REST_OF_CLAUSE.match(found.string, found.start("bare"))
    return clause is not None and is_passphrase(clause[0].strip("*\r "), quoted=False)


def _is_next_word_password(_: str, found: re.Match[str]) -> bool:
    """As in "user kim, password tulip29", and in languages that need no verb here."""
    value = _trimmed(found["bare"])
    is_plain = re.fullmatch(r"[^\W_][\w!@#$%^&*+-]{5,}(?<!@)", value) and not is_reference(value)
    return bool(is_plain) and reads_like_password(value) and not is_placeholder(value)


def _is_beside_password(word: str, found: re.Match[str]) -> bool:
    """Whether the sentence, or the answer to it, holds something that can only be a password."""
    before, after = text_before(word, found, _NEARBY_CHARS), found[0]
    if not _DIGIT.search(before + after):
        return False
    answer = _SENTENCE_END.split(after)[: 3 if re.match(r".*\?\s*\n", after) else 1]
    nearby = " ".join([_SENTENCE_END.split(before)[-1], *answer])
    values = (_trimmed(value).lstrip(f"(*{_OPENS}") for value in _NEARBY_VALUE.findall(nearby))
    return any(map(is_surely_password, values))


def _is_stated_key(_: str, found: re.Match[str]) -> bool:
    value = _value_of(found)
    is_prose = bool(found["verb"] or found["whose"])
    return is_prose and looks_random(value) and not (is_placeholder(value) or is_code(value))


def _is_stated_pin(word: str, found: re.Match[str]) -> bool:
    """A number that more words follow is a quantity, as in "the PIN is 1000 times weaker"."""
    is_last = found["quoted"] or not re.match(r" [a-z]+s\b", found.string[found.end() :][:20])
    is_stated = (found["verb"] or "").lower() != "to"
    return bool(is_stated and is_last and _PIN.fullmatch(_value_of(found)))


def _is_login(_: str, found: re.Match[str]) -> bool:
    value = _trimmed(found["value"])
    return reads_like_password(value) and not (is_placeholder(value) or is_reference(value))


def _is_seed(_: str, found: re.Match[str]) -> bool:
    """The lists that wallets draw on have none of the words that join a sentence."""
    return re.search(r"\b(?:the|and|for|with|your|are|not)\b", found["words"]) is None


_KEY_WORDS = ("api key", "api-key", "access key", "secret key", "license key", "secret", "token")
_CODE_WORDS = ("pin", "door code", "alarm code", "gate code", "safe code", "geheimzahl", "пин")
_LOGIN_WORDS = ("login", "log in", "creds", "credentials", "zugangsdaten", "identifiants")
RULES = [
    Rule(PASSWORD_WORDS, _STATEMENT, _is_stated_password),
    Rule(("pw", "pwd"), rf"(?<!\wpw)(?<!\wpwd) \b {_STATEMENT}", _is_stated_password),
    Rule((", pass", " / pass"), rf"(?=:) {_STATEMENT}", _is_stated_password),
    Rule(PASSWORD_WORDS, _NEXT_WORD, _is_next_word_password),
    Rule(
        PASSWORD_WORDS,
        rf"(?![_=(\"'\]]) (?s: .{{0,{_NEARBY_CHARS}}} ) \S{{0,40}}",
        _is_beside_password,
    ),
    Rule(
        (*_KEY_WORDS, "schlüssel", "clé api", "chave", "ключ", "токен"), _STATEMENT, _is_stated_key
    ),
    Rule(_CODE_WORDS, rf"(?<!\wpin) (?![a-z]) {_STATEMENT}", _is_stated_pin),
    Rule(_LOGIN_WORDS, _USER_AND_PASSWORD, _is_login),
    Rule(("seed phrase", "recovery phrase", "mnemonic", "seed words"), _TWELVE_WORDS, _is_seed),
]
