"""The app in this process, with a relay between it and a real hub, for faults on demand.

The relay is a server on loopback, because the gateway's client is not httpx. respx decides what it
answers: a test's stand-in reply, or else the hub's own.
"""

import asyncio
import inspect
import json
import socket
from contextlib import asynccontextmanager, contextmanager

import httpx
import respx
from aiohttp import web
from anyio.from_thread import start_blocking_portal
from starlette.testclient import TestClient

from app.factory import create_app
from app.hub.endpoint import Endpoint
from app.settings import Settings
from tests.support.processes import AUTH, TOKEN


def rpc_result(result):
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "result": result})


def tool_text(payload, **more):
    return rpc_result({"content": [{"type": "text", "text": json.dumps(payload)}], **more})


def rpc_error(code, data=None):
    error = {"code": code, "message": "refused", "data": data}
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "error": error})


class Wire:
    """Passes calls on to the hub, but for tools that have been given a stand-in reply."""

    def __init__(self, hub):
        self.sent = []
        self.arguments = {}  # of each tool's last call
        self.replies = {}
        self._hub_url = hub.url
        self._to_hub = httpx.AsyncHTTPTransport(verify=False)
        self._router = respx.Router(assert_all_called=False)
        self._router.post(path="/mcp").mock(side_effect=self._answer)
        self._router.get(path="/healthz").mock(side_effect=self._to_hub.handle_async_request)

    @asynccontextmanager
    async def serving(self):
        runner = web.ServerRunner(
            web.Server(self._relay, handler_cancellation=True), shutdown_timeout=0.1
        )
        await runner.setup()
        with socket.create_server(("127.0.0.1", 0)) as listener:
            await web.SockSite(runner, listener).start()
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
            await runner.cleanup()
        await self._to_hub.aclose()

    async def _answer(self, request):
        message = json.loads(request.content)
        name = message["params"].get("name", message["method"])
        self.sent.append(name)
        self.arguments[name] = message["params"].get("arguments")
        reply = self.replies[name]() if name in self.replies else None
        if inspect.isawaitable(reply):
            reply = await reply
        return reply or await self._to_hub.handle_async_request(request)

    async def _relay(self, incoming):
        url, body = self._hub_url + incoming.path, await incoming.read()
        outgoing = web.StreamResponse()
        try:
            reply = await self._router.async_handler(
                httpx.Request(incoming.method, url, content=body)
            )
            outgoing.set_status(reply.status_code)
            await outgoing.prepare(incoming)
            async for chunk in reply.stream:
                await outgoing.write(chunk)
                await asyncio.sleep(0.001)  # or the sockets would buffer all that a test counts
            await reply.aclose()
        except (httpx.TransportError, ConnectionError):
            if incoming.transport:
                incoming.transport.abort()
        return outgoing


@contextmanager
def wired(hub, **settings):
    variables = {f"GATEWAY_{name.upper()}": value for name, value in settings.items()}
    wire = Wire(hub)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(wire.serving()) as url,
    ):
        app = create_app(
            Settings.parse({"GATEWAY_TOKEN": TOKEN} | variables), lambda: Endpoint(url)
        )
        with TestClient(app, base_url="http://localhost", headers=AUTH) as client:
            yield client, wire
