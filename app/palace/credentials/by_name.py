"""Secrets that are told by what stands before them: a name, a header or the start of a URL.

The patterns run on lower-case text, and each begins with a fixed word, because `re` finds that
many times faster than a choice of words. The value is then read from the original text.
"""

import base64
import re
from collections.abc import Callable
from typing import NamedTuple

from app.palace.credentials.values import (
    is_code,
    is_placeholder,
    looks_like_password,
    looks_random,
    refers_to_secret,
)

_ASSIGNED_VALUE = r"""
    (?P<sign>
        ["'`*\]]{0,3}+ [ \t]{0,40}+ (?: :[ ]str[ ]= | := | => | ==? | : ) (?:\*\*)?  # code, config
      | "? ,? \r?\n [ \t]{0,40}+ "?value"?:  # the next line of a Kubernetes variable
      | >  # XML
      | [ ](?:is|was):?[ ]  # prose
      | [ ]  # a command's option
    )
    [ \t]{0,40}+
    (?P<quote> b?["'`] )?
    (?P<value> (?(quote) [^\s"'`]{6,200}+ | [^\s"'`,;&<]{6,200}+ ) )
"""
_MAX_NAME_CHARS = 40
_SHELL_DEFAULT = re.compile(r"\$\{\w+:?[-=](.+)\}")
_SECRET_KEY_NAME = re.compile(
    r"(?i:api|secret|access|private|signing|encryption|master|licen[sc]e|account|auth|app|client"
    r"|admin|service|subscription|shared)[-_ ]?\Z|[A-Z]_\Z"
)
_HARMLESS_NAME = re.compile(
    r"(?:page|next|continuation|pagination|sync|cache|public|publishable|idempotency|gpg)[-_]?\Z",
    re.IGNORECASE,
)
_MIN_ENVIRONMENT_KEY_CHARS = 12


class _Assignment(NamedTuple):
    value: str
    is_quoted: bool
    is_environment: bool  # as in DB_PASSWORD=..., where even a plain word is the value itself


def _assignment(text: str, found: re.Match[str]) -> _Assignment | None:
    """None if the name is followed by nothing that could be a secret."""
    sign, is_quoted = found["sign"], bool(found["quote"])
    before = text[max(0, found.start() - _MAX_NAME_CHARS) : found.start()]
    if sign == " " and not before.rpartition(" ")[2].startswith("--"):
        return None
    if sign == ">" and not text.startswith("</", found.end()):
        return None
    value = text[found.start("value") : found.end()]
    if default := _SHELL_DEFAULT.fullmatch(value):
        value = default[1]
    elif not is_quoted and not value.endswith("..."):
        value = value.rstrip(".:)]}")
    if is_placeholder(value) or _HARMLESS_NAME.search(before):
        return None
    is_upper_case = text[found.start() : found.start("sign")].isupper()
    is_environment = is_upper_case and (sign == "=" or (sign == ":" and before.endswith("_")))
    if not is_quoted and is_code(value) and (refers_to_secret(value) or not is_environment):
        return None
    return _Assignment(value, is_quoted, is_environment)


def _is_password(text: str, found: re.Match[str]) -> bool:
    assigned = _assignment(text, found)
    if assigned is None:
        return False
    value = assigned.value
    if assigned.is_environment or looks_like_password(value) or looks_random(value):
        return True
    # A quoted word may also be the name of a field, or a form's label in another language.
    return assigned.is_quoted and value.islower() and "pass" not in value and not is_code(value)


def _is_secret(text: str, found: re.Match[str]) -> bool:
    assigned = _assignment(text, found)
    if assigned is None:
        return False
    return looks_random(assigned.value) or (
        assigned.is_environment
        and len(assigned.value) >= _MIN_ENVIRONMENT_KEY_CHARS
        and (found[0].startswith("secret") or looks_like_password(assigned.value))
    )


def _is_secret_key(text: str, found: re.Match[str]) -> bool:
    """Most things called a key are a dictionary's or a database's."""
    start = found.start()
    named = _SECRET_KEY_NAME.search(text, max(0, start - len("subscription_")), start)
    return named is not None and _is_secret(text, found)


def _is_random(text: str, found: re.Match[str]) -> bool:
    value = text[slice(*found.span("value"))]
    return looks_random(value) and not is_placeholder(value)


def _is_login_password(text: str, found: re.Match[str]) -> bool:
    """A password that repeats the user's name is a default, as in guest:guest."""
    value = text[slice(*found.span("value"))]
    return found["user"] != found["value"] and not is_placeholder(value)


def _is_encoded_login(text: str, found: re.Match[str]) -> bool:
    encoded = text[slice(*found.span("value"))]
    try:
        login = base64.b64decode(encoded + "==").decode()
    except ValueError:
        return False
    password = login.partition(":")[2]
    return login.isprintable() and not is_placeholder(password)


_Check = Callable[[str, re.Match[str]], bool]
# The word to look for, the pattern of what follows it, and the check of what that matched.
_RULES: list[tuple[str, str, _Check]] = [
    ("pass", r"""(?: word | wd | phrase | (?<=[_"']pass) )""" + _ASSIGNED_VALUE, _is_password),
    ("pwd", _ASSIGNED_VALUE, _is_password),
    ("secret", r"(?: [-_]?key (?:_base)? )?" + _ASSIGNED_VALUE, _is_secret),
    ("token", _ASSIGNED_VALUE, _is_secret),
    ("key", r"(?: -data )?" + _ASSIGNED_VALUE, _is_secret_key),
    ("credential", r"s?" + _ASSIGNED_VALUE, _is_secret),
    ("auth", r"(?: orization )?" + _ASSIGNED_VALUE, _is_secret),
    (
        "authorization",
        r"""[\]"' :=,]{1,6}+ [a-z-]{3,12}+ [ ] (?P<value>[\w.~+/-]{16,200})""",
        _is_random,
    ),
    ("bearer ", r"(?P<value>[\w.~+/|-]{16,200})", _is_random),
    ("basic ", r"(?P<value>[a-z0-9+/]{8,400})", _is_encoded_login),
    (
        "cookie",
        r""""?: [^\n]{0,300}? (?: sess(?:ion)?_?(?:id)? | sid ) = (?P<value>[^\s;"']{16,200})""",
        _is_random,
    ),
    (
        "://",
        r"""(?P<user>[^\s:/"']{0,100}+) : (?P<value>[^\s/@"']{3,200}+) @""",
        _is_login_password,
    ),
    (
        "curl ",
        r"""(?: [^\n]{0,300}?[ ] )?? (?:-u|--user) [ ]["']?
        (?P<user>[^\s:]{1,100}+) : (?P<value>[^\s"']{3,200})""",
        _is_login_password,
    ),
]
_COMPILED_RULES = [
    (word, re.compile(re.escape(word) + pattern, re.VERBOSE), check)
    for word, pattern, check in _RULES
]


def has_named_secret(text: str, lower_case: str) -> bool:
    for word, pattern, is_secret in _COMPILED_RULES:
        if word in lower_case:
            for found in pattern.finditer(lower_case):
                if is_secret(text, found):
                    return True
    return False
