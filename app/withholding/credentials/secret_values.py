"""Tells a secret from what often stands in its place: a placeholder, a path or code."""

import re

_PLACEHOLDER = re.compile(
    r"""
      ^\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*\d?)(?![A-Za-z0-9$])  # a shell or PHP variable
    | ^[<\[{(] | ^%[(sA-Z_]\w*[%)]? $ | ^%\( | \$[{(] | \{[{%] | \{\w*\}  # a template
    | ^(?:~|\.\.?|[A-Z]:)[/\\] | ^/[a-z]{3,}/ | ^/Users/ | ://  # where the secret is kept
    | \.\.\. | \*\*\*
    | (?i: xxxx | your | example | change.?(?:me|this|it) | replace | placeholder | redacted
         | dummy )
    | [^\x00-\u052f€]  # a mask of bullets, or prose in a script without spaces
    """,
    re.VERBOSE,
)
_STOCK_WORDS = re.compile(
    r"(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|api|access|my|the|some|a|new|old|db|user"
    r"|name|admin|root|test(?:ing)?|dev|local|fake|foo|bar|baz|wrong|here|value|string|default"
    r"|postgres|mysql|redis|guest|true|false|none|null|undefined|required|optional|[\W_])++",
    re.IGNORECASE,
)
_CODE = re.compile(
    r"""
    [-*&!@:]{0,2}
    (?: [A-Za-z_][\w.]*+ (?: [(\[] | ->|::|\?\. ) .*  # a call or a lookup
      | [A-Za-z_]\w*+ (?: \.[A-Za-z_]\w*+ )++  # an attribute
      | _*+ (?: [a-z][a-z0-9]*+ (?: _[a-z0-9]++ )++ | [A-Z][A-Z0-9]*+ (?: _[A-Z0-9]++ )++ )
      | [A-Za-z0-9]* [a-z0-9] (?: Password | PrivateKey | SecretKey | ApiKey | Token | Secret ) \d?
    )
    """,
    re.VERBOSE,
)
_REFERENCE = re.compile(
    r"[(\[]|pass|pw|_id|secret|token|key|config|settings|env|self", re.IGNORECASE
)
_CHANGE_OF_KIND = re.compile(r"[a-z](?=[A-Z0-9])|[A-Z](?=[0-9])|[0-9](?=[A-Za-z])")
_WORD = re.compile(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_DIGIT_OR_SIGN = re.compile(r"[0-9!@#$%^&*+?~]")
# The names of algorithms and encodings have digits too, as in SHA-256.
_ALGORITHM = re.compile(r"(?:sha|aes|md|utf|base|argon|pbkdf|uint)-?\d", re.IGNORECASE)

MIN_RANDOM_CHARS = 16
MIN_SECRET_CHARS = 6


def is_placeholder(value: str) -> bool:
    return bool(_STOCK_WORDS.fullmatch(value) or _PLACEHOLDER.search(value)) or len(set(value)) < 3


def could_be_secret(value: str) -> bool:
    return len(value) >= MIN_SECRET_CHARS and not is_placeholder(value)


def is_code(value: str) -> bool:
    return _CODE.fullmatch(value) is not None


def refers_to_secret(code: str) -> bool:
    """True for settings.db_password or load(), and false for correct_horse_battery."""
    return code.isupper() or _REFERENCE.search(code) is not None


def looks_random(value: str) -> bool:
    """Generated text changes between letters, capitals and digits more often than a name does."""
    if len(value) < MIN_RANDOM_CHARS:
        return False
    changes = len(_CHANGE_OF_KIND.findall(value))
    least = max(6, len(value) // 5) if is_mostly_words(value) else max(3, len(value) // 8)
    return changes >= least


def is_mostly_words(value: str) -> bool:
    return sum(map(len, _WORD.findall(value))) >= 0.7 * len(value)


def looks_like_password(value: str) -> bool:
    """People add a digit or a sign to a password, which tells it from a word of the sentence."""
    return _DIGIT_OR_SIGN.search(value) is not None and not _ALGORITHM.match(value)
