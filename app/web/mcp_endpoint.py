"""`/mcp`: stateless MCP with JSON replies, on the same pipeline as REST."""

from contextlib import AbstractAsyncContextManager
from typing import Any

from mcp.server import Server, ServerRequestContext
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.server.transport_security import TransportSecuritySettings
from mcp.shared.exceptions import MCPError
from mcp.types import (
    INVALID_PARAMS,
    CallToolRequestParams,
    CallToolResult,
    ListToolsResult,
    PaginatedRequestParams,
    TextContent,
)
from pydantic_core import from_json
from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from app import __version__
from app.models.errors import NotFound
from app.modes.mode import Delivery
from app.modes.pipeline import Pipeline
from app.web.exchange import exchange_of
from app.web.mcp_tools import INSTRUCTIONS, list_tools, mode_of
from app.web.stamp import explained

# pi cuts the middle out of a reply over 20 KB, and Codex out of one over 12 KB.
FULL_PAGE_BYTES = 18_000
COMPACT_PAGE_BYTES = 11_000

Context = ServerRequestContext[Any, Request]


class McpEndpoint:
    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        server = Server(
            "mempalace-gateway",
            version=__version__,
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )
        server.middleware.clear()  # its only default is tracing
        self._sessions = StreamableHTTPSessionManager(
            server,
            stateless=True,
            json_response=True,
            json_cancel_on_disconnect=True,
            # The SDK's check goes by the bind address. Our guard has checked Host and Origin.
            security_settings=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

    def running(self) -> AbstractAsyncContextManager[None]:
        return self._sessions.run()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        # The SDK refuses a request without Accept, and the Content-Type that `curl -d` sends.
        headers = MutableHeaders(scope=scope)
        headers.setdefault("accept", "*/*")
        headers["content-type"] = "application/json"
        await self._sessions.handle_request(scope, receive, send)

    async def _list_tools(
        self, context: Context, params: PaginatedRequestParams | None
    ) -> ListToolsResult:
        return ListToolsResult(tools=list_tools())

    async def _call_tool(self, context: Context, params: CallToolRequestParams) -> CallToolResult:
        assert context.request is not None  # always there over HTTP
        exchange = exchange_of(context.request.scope)
        exchange.over_mcp = True
        delivery = Delivery(
            exchange.provenance,
            exchange.access,
            exchange.view,
            FULL_PAGE_BYTES,
            COMPACT_PAGE_BYTES,
            evidence_text=False,
            over_mcp=True,
        )
        try:
            mode = mode_of(params.name)
            exchange.mode = mode.name
            reply = await self._pipeline.answer(mode, params.arguments or {}, delivery)
        except Exception as error:
            problem = explained(error, exchange).problem(exchange.provenance)
            if isinstance(error, NotFound):  # the specification's answer for an unknown tool
                raise MCPError(INVALID_PARAMS, problem.detail, problem.model_dump()) from None
            return CallToolResult(
                content=[TextContent(text=problem.model_dump_json())], is_error=True
            )
        exchange.answered(reply.envelope)
        text = reply.json().decode()
        return CallToolResult(content=[TextContent(text=text)], structured_content=from_json(text))
