"""The revocation file: a list of the tokens and devices to refuse, which `token revoke` adds to.

    token 1cd6b3086bbbb0e5
    device laptop before 2026-03-14T09:30:00.250000+00:00  # stolen
    device phone, work-* before 2026-03-14T09:30:00Z

A file with any other kind of line cannot be read at all. So neither a typing mistake nor a line
from a later format can pass for "nothing is revoked".
"""

import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from fnmatch import fnmatchcase
from functools import lru_cache
from pathlib import Path

from app.web.device_names import can_be_a_device, names_listed_in, plain

_ID = "[0-9a-f]{16}"
_COMMENT = re.compile(r"(?:^|\s)#.*")
_TOKEN_LINE = re.compile(rf"(?:token )?({_ID})")
_DEVICE_LINE = re.compile(r"""["'`]?device (.+) before (\S*\d.+)""")
# `token revoke` gives the time to the microsecond, which nobody does by hand.
_COMMANDS_TIME = re.compile(r".*\.\d{6}\+00:00")
# These show two revocations on one line, or a variable that was not expanded.
_NOT_A_NAME = re.compile(r" before \d{4}-\d\d-\d\d|(?:^| )\$")


class UnreadableRevocations(Exception):
    """The message names the cause and the remedy, and holds neither the path nor any text."""


@dataclass(frozen=True)
class Revocations:
    ids: frozenset[str]
    devices: Mapping[str, float]  # the time of each device's latest revocation
    patterns: Mapping[str, float]  # the same for names in which * stands for any text

    def cover(self, token_id: str, device: str, issued_at: float) -> bool:
        name = plain(device)
        moments = [at for pattern, at in self.patterns.items() if fnmatchcase(name, pattern)]
        if name in self.devices:
            moments.append(self.devices[name])
        return token_id in self.ids or any(issued_at <= moment for moment in moments)


def is_token_id(text: str) -> bool:
    return re.fullmatch(_ID, text) is not None


def read_revoked_ids(entries: Collection[str]) -> set[str]:
    """Reads GATEWAY_REVOKED_TOKENS. As in the file, an entry that is unclear is never skipped."""
    for number, entry in enumerate(entries, 1):
        if not is_token_id(entry.lower()):
            raise UnreadableRevocations(
                f"Entry {number} of GATEWAY_REVOKED_TOKENS cannot be read. Write only ids of 16 "
                "hex digits, with commas between them, and restart the gateway."
            )
    return {entry.lower() for entry in entries}


def read_revocations(path: Path) -> Revocations:
    """Reads the file anew on every call, so that a revocation holds from the very next request."""
    return _parse(_read(path))


def revoke_token(path: Path, token_id: str) -> None:
    _append(path, f"token {token_id}")


def revoke_device(path: Path, device: str) -> None:
    now = datetime.now(UTC).isoformat(timespec="microseconds")
    _append(path, f"device {device} before {now}")


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        # A missing file counts as empty, but a broken link is an error.
        if isinstance(error, FileNotFoundError) and not path.is_symlink():
            return ""
        cause = f"{error.strerror}."
    except UnicodeError:
        cause = "Save it as UTF-8 text."
    raise UnreadableRevocations(f"GATEWAY_REVOCATION_FILE cannot be read. {cause}")


@lru_cache(maxsize=1)
def _parse(text: str) -> Revocations:
    ids = set()
    devices: dict[str, float] = {}
    patterns: dict[str, float] = {}
    for number, written in enumerate(text.splitlines(), 1):
        line = " ".join(_COMMENT.sub("", written).lower().split())
        if token := _TOKEN_LINE.fullmatch(plain(line)):
            ids.add(token[1])
        elif device := _read_device_line(line):
            name, listed, moment = device
            # The whole text counts too, since "research and dev" may be one device.
            _keep_latest(devices, plain(name), moment)
            for item in listed:
                _keep_latest(patterns if "*" in item else devices, item, moment)
        elif line:
            raise UnreadableRevocations(
                f"Line {number} of GATEWAY_REVOCATION_FILE cannot be read. Write `token ID`, or "
                "`device NAME before TIME` with a time like 2026-03-14T09:30:00Z."
            )
    return Revocations(frozenset(ids), devices, patterns)


def _read_device_line(line: str) -> tuple[str, set[str], float] | None:
    """Returns the text that names the device, the names that it lists, and the time."""
    found = _DEVICE_LINE.fullmatch(line)
    if not found or (moment := _moment(plain(found[2]))) is None:
        return None
    name = found[1]
    if _COMMANDS_TIME.fullmatch(plain(found[2])) and can_be_a_device(name):
        return name, set(), moment  # the command names one device, however odd its name looks
    if _NOT_A_NAME.search(name) or not re.fullmatch("[ -~]+", plain(name)):
        return None
    return name, names_listed_in(name), moment


def _keep_latest(moments: dict[str, float], name: str, moment: float) -> None:
    moments[name] = max(moment, moments.get(name, moment))


def _moment(text: str) -> float | None:
    """Returns None for a time without a zone, which two gateways could read differently."""
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo else None


def _append(path: Path, line: str) -> None:
    """Adds the line in a single write, so that two commands at once cannot lose a revocation."""
    text = _read(path)
    _parse(text)
    is_new = not path.exists()
    with path.open("a", encoding="utf-8") as file:
        if is_new:
            # The gateway may run as another user, and the file holds no secret.
            path.chmod(0o644)
        file.write(f"{line}\n" if text[-1:] in ("", "\n") else f"\n{line}\n")
        file.flush()
        os.fsync(file.fileno())
