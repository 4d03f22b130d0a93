"""Answers the gateway's calls inside the hub, and passes every other request on to the core."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Any

from pydantic import BaseModel, ValidationError

from app.contract.tools import (
    CLIENT_NAME,
    FAILURE_CODE,
    About,
    ArgumentsT,
    Fault,
    ReplyT,
    Tool,
)
from app.extension.core.server import Dispatch, Message
from app.extension.faults import Failure

INVALID_PARAMS = -32602
# A caller in a loop is between two requests for about this long, and still counts as waiting.
STILL_WAITING_S = 0.05

log = logging.getLogger(__name__)


class Toolbox:
    """Sees each request to the hub before the core does, and keeps count of those running."""

    def __init__(self, about: Callable[[], About], is_damaged: Callable[[], bool]) -> None:
        self._about = about
        self._is_damaged = is_damaged
        self._tools: dict[str, tuple[Tool[Any, Any], Callable[[Any], BaseModel]]] = {}
        self._lock = threading.Lock()
        self._running: set[int] = set()  # threads, each with one call
        self._pausing: set[int] = set()  # those of them that are long scans
        self._last_finished = 0.0

    def add(self, tool: Tool[ArgumentsT, ReplyT], handler: Callable[[ArgumentsT], ReplyT]) -> None:
        self._tools[tool.name] = tool, handler

    def others_are_waiting(self) -> bool:
        """Asked by a long scan. Other long scans do not count, or both would pause for nothing."""
        with self._lock:
            self._pausing.add(threading.get_ident())
            just_left = time.monotonic() - self._last_finished < STILL_WAITING_S
            return just_left or bool(self._running - self._pausing)

    def answer(self, request: Any, pass_on: Dispatch) -> Any:
        thread = threading.get_ident()
        with self._lock:
            self._running.add(thread)
        try:
            return self._answer(request, pass_on)
        finally:
            with self._lock:
                if thread not in self._pausing:
                    self._last_finished = time.monotonic()
                self._running.discard(thread)
                self._pausing.discard(thread)

    def _answer(self, request: Any, pass_on: Dispatch) -> Any:
        match request:
            case {"method": "tools/call", "params": {"name": str(name), **rest}} if (
                name in self._tools
            ):
                outcome = self._call(name, rest.get("arguments") or {})
                return {"jsonrpc": "2.0", "id": request.get("id"), **outcome}
            case {"method": "initialize", "params": {"clientInfo": {"name": client}}} if (
                client == CLIENT_NAME
            ):
                reply = pass_on(request)
                reply["result"][CLIENT_NAME] = self._about().model_dump(mode="json")
                return reply
        return pass_on(request)

    def _call(self, name: str, given: object) -> Message:
        tool, handler = self._tools[name]
        try:
            arguments = tool.arguments.model_validate(given)
        except ValidationError:
            return {"error": {"code": INVALID_PARAMS, "message": "Invalid arguments"}}
        try:
            if self._is_damaged():  # the core refuses its own tools then
                raise Failure(Fault.DAMAGED_PALACE)
            reply = handler(arguments).model_dump(mode="json", exclude_defaults=True)
        except Exception as error:
            fault = error.fault if isinstance(error, Failure) else Fault.OTHER
            if fault not in (Fault.NOT_READY, Fault.NO_PALACE):
                log.exception("mempalace-gateway: %s failed", name)
            return {"error": {"code": FAILURE_CODE, "message": "Failed", "data": fault.value}}
        return {"result": {"content": [], "structuredContent": reply}}
