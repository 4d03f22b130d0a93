"""Ends a request's work when its caller hangs up, since its place in the queue is then wasted."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from starlette.requests import Request

T = TypeVar("T")

HUNG_UP = 499  # the status that proxies log when a caller hangs up


async def unless_hung_up(request: Request, answering: Coroutine[Any, Any, T]) -> T | None:
    """Returns the answer, or None if the caller hangs up first.

    The body must have been read, so that the only message left is a hang-up.
    """
    work, hang_up = asyncio.create_task(answering), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([work, hang_up], return_when=asyncio.FIRST_COMPLETED)
        return work.result() if work.done() else None
    finally:
        work.cancel()
        hang_up.cancel()
