"""JSON-RPC to the hub: one POST a call, within a deadline and a size limit."""

import asyncio
import time
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

import httpx
from pydantic_core import from_json, to_json

from app import __version__
from app.hub import failures
from app.hub.lanes import Lane, Lanes
from app.hub.tools import ReadTool
from app.models.errors import GatewayError, HubTimeout, HubUnavailable

MAX_REPLY_BYTES = 32 * 1024 * 1024
RETRY_PAUSES_S = (0.01, 0.03, 0.06, 0.1, 0.3)
PROTOCOL_VERSION = "2025-06-18"

CallObserver = Callable[[str, str, float], None]  # tool, outcome, seconds


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str | None = field(default=None, repr=False)
    log_name: str | None = None  # where a hub that we started logs, as messages may spell it


@dataclass
class Budget:
    """What one request may still spend on the hub, over all its calls."""

    seconds: float
    bytes_left: float = float("inf")
    started: float = field(default_factory=time.monotonic)

    def seconds_left(self, share: float = 1.0) -> float:
        return self.started + self.seconds * share - time.monotonic()


class HubClient:
    def __init__(self, endpoint: Endpoint, observe: CallObserver) -> None:
        self.endpoint = endpoint
        self.lanes = Lanes()
        self.one_at_a_time = False
        self._turn = asyncio.Lock()
        self._observe = observe
        self._http = httpx.AsyncClient(
            trust_env=False,  # or HTTP_PROXY would carry loopback calls elsewhere
            timeout=None,  # the budget rules
            headers={
                "Accept": "application/json",
                "Accept-Encoding": "identity",  # so that the size limit counts real bytes
                "Content-Type": "application/json",
                "User-Agent": f"mempalace-gateway/{__version__}",
            },
        )

    async def close(self) -> None:
        await self._http.aclose()

    async def describe(self, budget: Budget, lane: Lane) -> dict[str, Any]:
        """The hub's `serverInfo` and `tools`."""
        hello = {
            "protocolVersion": PROTOCOL_VERSION,
            "capabilities": {},
            "clientInfo": {"name": "mempalace-gateway", "version": __version__},
        }
        greeting = await self._request("initialize", hello, budget, lane)
        return greeting | await self._request("tools/list", {}, budget, lane)

    async def call(
        self, tool: ReadTool, arguments: Mapping[str, Any], budget: Budget, lane: Lane | None = None
    ) -> dict[str, Any]:
        params = {
            "name": ReadTool(tool).value,  # raises for a name that is not on the list
            "arguments": {name: value for name, value in arguments.items() if value is not None},
        }
        return await self._request("tools/call", params, budget, lane or self.lanes.for_tool(tool))

    async def _request(
        self, method: str, params: dict[str, Any], budget: Budget, lane: Lane
    ) -> dict[str, Any]:
        turn = self._turn if self.one_at_a_time and method == "tools/call" else nullcontext()
        try:
            async with asyncio.timeout(budget.seconds_left()), lane.slot(), turn:
                for pause_s in RETRY_PAUSES_S:
                    try:
                        return await self._attempt(method, params, budget)
                    except (failures.PassingFault, failures.ConnectionDropped):
                        await asyncio.sleep(pause_s)
                return await self._attempt(method, params, budget)
        except TimeoutError:
            raise HubTimeout(
                f"The hub did not answer within {budget.seconds:g} s. Narrow the query, or raise "
                "GATEWAY_QUERY_TIMEOUT_S."
            ) from None

    async def _attempt(self, method: str, params: dict[str, Any], budget: Budget) -> dict[str, Any]:
        started, outcome = time.perf_counter(), "abandoned"
        try:
            message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
            result = _unwrap(await self._post(to_json(message), budget), method)
            outcome = "ok"
            return result
        except GatewayError as error:
            outcome = "ok" if isinstance(error, failures.NoSuchDrawer) else error.code
            raise
        finally:
            self._observe(params.get("name", method), outcome, time.perf_counter() - started)

    async def _post(self, body: bytes, budget: Budget) -> bytearray:
        url, token = self.endpoint.url, self.endpoint.token
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        try:
            async with self._http.stream("POST", f"{url}/mcp", content=body, headers=headers) as r:
                if r.status_code != 200:
                    raise failures.from_http_status(r.status_code)
                return await _read(r, budget)
        except httpx.ConnectError:
            raise HubUnavailable(
                "The hub does not accept connections. Start it, unless it is just restarting, or "
                "check GATEWAY_HUB_URL."
            ) from None
        except httpx.TransportError:
            raise failures.ConnectionDropped(
                "The hub hung up without answering. It may be restarting; try again shortly."
            ) from None


async def _read(response: httpx.Response, budget: Budget) -> bytearray:
    body = bytearray()
    try:
        async for chunk in response.aiter_raw():
            body += chunk
            budget.bytes_left -= len(chunk)
            if len(body) > MAX_REPLY_BYTES or budget.bytes_left < 0:
                raise failures.ReplyTooLarge(
                    "The hub's reply is larger than the gateway reads. Ask for less at a time."
                )
    except httpx.TransportError:
        raise failures.garbled() from None
    return body


def _unwrap(body: bytearray, method: str) -> dict[str, Any]:
    try:
        message = from_json(body, allow_inf_nan=True)
        if "error" in message:
            raise failures.from_rpc_error(message["error"])
        result = message["result"]
        if method != "tools/call":
            return {**result}
        text = result["content"][0]["text"]
        payload = {**from_json(text)}
        item_errors = [item["error"] for item in payload.get("results", ()) if "error" in item]
    except (ValueError, LookupError, TypeError):
        raise failures.garbled() from None
    # Most failures arrive as a successful result whose text holds an error.
    if result.get("isError") or payload.get("error"):
        raise failures.from_tool_error(f"{payload.get('error')} {payload.get('details', '')}")
    for failure in map(failures.from_tool_error, map(str, item_errors)):
        if not isinstance(failure, failures.NoSuchDrawer):
            raise failure
    return payload
