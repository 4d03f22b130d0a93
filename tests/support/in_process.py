"""The app in this process, with respx between it and a real hub, for faults on demand."""

import json
from contextlib import contextmanager

import httpx
import respx
from respx.mocks import HTTPCoreMocker
from starlette.testclient import TestClient

from app.factory import create_app
from app.hub.client import Endpoint
from app.settings import Settings
from tests.support.processes import AUTH, TOKEN


def tool_text(payload, **more):
    content = [{"type": "text", "text": json.dumps(payload)}]
    return httpx.Response(
        200, json={"jsonrpc": "2.0", "id": 1, "result": {"content": content, **more}}
    )


def rpc_error(code, data=None):
    error = {"code": code, "message": "refused", "data": data}
    return httpx.Response(200, json={"jsonrpc": "2.0", "id": 1, "error": error})


class PoolMocker(HTTPCoreMocker):
    """respx's default also patches each connection, and so sees a passed-on call twice."""

    name = "pool"
    targets = ("httpcore._async.connection_pool.AsyncConnectionPool",)


class Wire:
    """Passes calls on to the hub, but for tools that have been given a stand-in reply."""

    def __init__(self):
        self.sent = []
        self.replies = {}

    def __call__(self, request):
        message = json.loads(request.content)
        name = message["params"].get("name", message["method"])
        self.sent.append(name)
        reply = self.replies[name]() if name in self.replies else None
        return reply or request


@contextmanager
def wired(hub, **settings):
    variables = {f"GATEWAY_{name.upper()}": value for name, value in settings.items()}
    app = create_app(
        Settings.parse({"GATEWAY_TOKEN": TOKEN} | variables), lambda: Endpoint(hub.url)
    )
    wire = Wire()
    with respx.mock(assert_all_called=False, using=PoolMocker.name) as router:
        router.post(f"{hub.url}/mcp").mock(side_effect=wire)
        with TestClient(app, base_url="http://localhost", headers=AUTH) as client:
            yield client, wire
