"""Cursors: the position of the last result served, bound to the query that gave it.

They hold no state and need no key, so any gateway can go on from another's. Forging one only
moves a caller within results that they may read anyway.
"""

import base64
import hashlib
from typing import TypeVar

from pydantic import TypeAdapter
from pydantic_core import to_json

from app.models.errors import InvalidRequest

PositionT = TypeVar("PositionT")
_CHECK_BYTES = 8


def write_cursor(query: str, position: object) -> str:
    payload = to_json(position)
    return base64.urlsafe_b64encode(_check(query, payload) + payload).decode().rstrip("=")


def read_cursor(query: str, cursor: str, shape: TypeAdapter[PositionT]) -> PositionT:
    try:
        raw = base64.urlsafe_b64decode(cursor.strip() + "==")
        check, payload = raw[:_CHECK_BYTES], raw[_CHECK_BYTES:]
        if check == _check(query, payload):
            return shape.validate_json(payload)
    except ValueError:
        pass
    raise InvalidRequest(
        "cursor does not belong to this query. Send next_cursor unchanged, with the parameters "
        "that gave it, or start again without one."
    )


def _check(query: str, payload: bytes) -> bytes:
    return hashlib.sha256(query.encode() + b"\0" + payload).digest()[:_CHECK_BYTES]
