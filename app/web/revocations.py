"""The revocation file: a list of the tokens and devices to refuse, which `token revoke` adds to.

    token 1cd6b3086bbbb0e5
    device laptop before 2026-03-14T09:30:00+00:00  # stolen

A file with any other kind of line cannot be read at all. So neither a typing mistake nor a line
from a later format can pass for "nothing is revoked".
"""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path

_ID = "[0-9a-f]{16}"
_COMMENT = re.compile(r"(?:^|\s)#.*")
_TOKEN_LINE = re.compile(rf"(?:token )?({_ID})")
_DEVICE_LINE = re.compile(r"device ([ -~]+) before (\d.+)")


class UnreadableRevocations(Exception):
    """The message names the cause and the remedy, and holds neither the path nor any text."""


@dataclass(frozen=True)
class Revocations:
    ids: frozenset[str]
    devices: Mapping[str, float]  # the time of each device's latest revocation

    def cover(self, token_id: str, device: str, issued_at: float) -> bool:
        revoked_at = self.devices.get(_plain(device))
        return token_id in self.ids or (revoked_at is not None and issued_at <= revoked_at)


def is_token_id(text: str) -> bool:
    return re.fullmatch(_ID, text) is not None


def read_revocations(path: Path) -> Revocations:
    """Reads the file anew on every call, so that a revocation holds from the very next request."""
    return _parse(_read(path))


def revoke_token(path: Path, token_id: str) -> None:
    _append(path, f"token {token_id}")


def revoke_device(path: Path, device: str) -> None:
    _append(path, f"device {device} before {datetime.now(UTC).isoformat()}")


def _read(path: Path) -> str:
    try:
        return path.read_bytes().decode("utf-8-sig")
    except OSError as error:
        # A link to a file that is gone is no file that has yet to be made.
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
    for number, written in enumerate(text.splitlines(), 1):
        line = _plain(_COMMENT.sub("", written))
        if token := _TOKEN_LINE.fullmatch(line):
            ids.add(token[1])
        elif (device := _DEVICE_LINE.fullmatch(line)) and (moment := _moment(device[2])):
            name = _plain(device[1])
            devices[name] = max(moment, devices.get(name, moment))
        elif line:
            raise UnreadableRevocations(
                f"Line {number} of GATEWAY_REVOCATION_FILE cannot be read. Write `token ID`, or "
                "`device NAME before TIME` with a time like 2026-03-14T09:30:00Z."
            )
    return Revocations(frozenset(ids), devices)


def _moment(text: str) -> float | None:
    """Returns None for a time without a zone, which two gateways could read differently."""
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        return None
    return moment.timestamp() if moment.tzinfo else None


def _plain(text: str) -> str:
    """Case, spacing and quotes are ignored, so that a revocation does not miss by one of them."""
    return " ".join(text.lower().replace('"', "").replace("'", "").split())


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
