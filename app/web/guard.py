"""Host, Origin, token and size, in that order.

The policy comes from the settings alone. The bind address, the peer and forwarded headers play no
part: behind a tunnel every caller comes from loopback, and anyone can send a forwarded header.
"""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import structlog
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.models.addresses import Host, Origin
from app.models.errors import (
    HostNotAllowed,
    NotFound,
    OriginNotAllowed,
    RequestTimeout,
    TooLarge,
    Unauthorized,
)
from app.rules.access import Access, WingList
from app.web.caller_headers import read_view, read_wings
from app.web.exchange import Exchange, exchange_of
from app.web.explorer import ROUTE as EXPLORER_ROUTE
from app.web.explorer import Explorer
from app.web.keyring import Keyring
from app.web.oauth import METADATA_PATH, ResourceServer

T = TypeVar("T")

MAX_BODY_BYTES = 256 * 1024
HEALTH_CHECKS = frozenset({"/healthz", "/readyz", "/core/healthz"})
# Proxies and Prometheus call these by address, so their Host is not a public name.
BY_ADDRESS = HEALTH_CHECKS | {"/metrics"}
# Health checks give only a status, and the API's description is no secret.
WITHOUT_TOKEN = HEALTH_CHECKS | {"/docs", "/openapi.json"}
DOCS_ASSETS = "/docs/assets/"

_EXPOSED = (
    "X-Provenance-Device, X-Provenance-Agent, X-Provenance-Trust, X-Provenance-Primary, "
    "X-Request-Id, Retry-After, WWW-Authenticate"
)

log = structlog.get_logger()


@dataclass(frozen=True)
class Policy:
    hosts: Sequence[Host]
    origins: Sequence[Origin]
    keyring: Keyring
    oauth: ResourceServer | None
    primary_name: str
    body_timeout_s: float
    private_wings: WingList
    show_unsourced_facts: bool
    show_wingless_drawers: bool


class Guard:
    """Turns away a request that the policy does not allow, before any route sees it. For one that
    it admits, it records which wings the caller may read."""

    def __init__(self, app: ASGIApp, policy: Policy, explorer: Explorer | None) -> None:
        self._app = app
        self._policy = policy
        self._explorer = explorer

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path, headers, exchange = scope["path"], Headers(scope=scope), exchange_of(scope)
        if path not in BY_ADDRESS:
            self._check_host(headers)
        # The explorer's files hold no memory, so they skip the token check, and the Origin check
        # too, because Chromium sends an Origin even for a module from the page's own host.
        if self._explorer and (page := self._explorer.response_to(scope)):
            exchange.route = EXPLORER_ROUTE
            await page(scope, receive, send)
            return
        if "origin" in headers:
            self._check_origin(headers, exchange)
            # Browsers send no token with a preflight.
            if scope["method"] == "OPTIONS" and "access-control-request-method" in headers:
                await _preflight(headers)(scope, receive, send)
                return
        # A 401 here would make MCP clients start an OAuth sign-in, even where there is none.
        if "/.well-known/" in f"{path}/" or path == "/register":
            await self._discovery(path, scope["method"], headers["host"])(scope, receive, send)
            return
        if path not in WITHOUT_TOKEN and not path.startswith(DOCS_ASSETS):
            await self._admit(headers, exchange)
        try:
            body = await self._read_body(Request(scope, receive))
        except ClientDisconnect:
            return
        await self._app(scope, _replaying(body, receive), send)

    def _discovery(self, path: str, method: str, host: str) -> Response:
        oauth = self._policy.oauth
        if oauth is None:
            raise NotFound("This gateway has no OAuth. Send its token as Authorization: Bearer.")
        if path not in oauth.metadata_paths or method not in ("GET", "HEAD"):
            raise NotFound(f"This gateway issues no tokens. GET {METADATA_PATH} names its issuer.")
        return JSONResponse(oauth.metadata(host))

    async def _admit(self, headers: Headers, exchange: Exchange) -> None:
        policy, authorization = self._policy, headers.getlist("authorization")
        try:
            token_wings = await policy.keyring.admit(authorization, exchange)
        except Unauthorized as refusal:
            challenge = "Bearer"
            # No sign-in opens /metrics, and its Host has not been checked.
            if policy.oauth and exchange.route not in BY_ADDRESS:
                challenge = policy.oauth.challenge(headers["host"], has_token=bool(authorization))
                if authorization:  # a hosted assistant may show nobody the refusal
                    request_id = exchange.provenance.request_id
                    log.warning("token_refused", request_id=request_id, message=refusal.detail)
            raise Unauthorized(refusal.detail, {"WWW-Authenticate": challenge}) from None
        exchange.provenance.primary = policy.primary_name
        exchange.access = Access(
            token_wings,
            read_wings(headers),
            policy.private_wings,
            policy.show_unsourced_facts,
            policy.show_wingless_drawers,
        )
        exchange.view = read_view(headers)

    def _check_host(self, headers: Headers) -> None:
        asked = _parsed_once(headers.getlist("host"), Host.parse)
        if asked is None or not any(host.admits(asked) for host in self._policy.hosts):
            raise HostNotAllowed(
                "This request's Host is not one that the gateway serves. Add the name to "
                "GATEWAY_ALLOWED_HOSTS, and have the proxy pass it on unchanged."
            )

    def _check_origin(self, headers: Headers, exchange: Exchange) -> None:
        if _parsed_once(headers.getlist("origin"), Origin.parse) not in self._policy.origins:
            raise OriginNotAllowed(
                "Pages from this Origin may not call the gateway. Add its scheme, host and port "
                "to GATEWAY_ALLOWED_ORIGINS."
            )
        exchange.cors_headers = {
            "Access-Control-Allow-Origin": headers["origin"],
            "Access-Control-Expose-Headers": _EXPOSED,
            "Vary": "Origin",
        }

    async def _read_body(self, request: Request) -> bytes:
        too_large = TooLarge(f"The body is over {MAX_BODY_BYTES // 1024} KiB. Send less.")
        if int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
            raise too_large
        body = bytearray()
        try:
            async with asyncio.timeout(self._policy.body_timeout_s):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > MAX_BODY_BYTES:
                        raise too_large
        except TimeoutError:
            raise RequestTimeout("The body did not arrive in time. Send it again.") from None
        return bytes(body)


def _parsed_once(values: list[str], parse: Callable[[str], T]) -> T | None:
    """A doubled header counts as a wrong one: a proxy may have judged by the other copy."""
    try:
        (value,) = values
        return parse(value)
    except ValueError:
        return None


def _preflight(headers: Headers) -> Response:
    allowed = {
        "Access-Control-Allow-Methods": "GET, POST",
        "Access-Control-Allow-Headers": headers.get("access-control-request-headers", ""),
        "Access-Control-Max-Age": "600",
    }
    return Response(status_code=204, headers=allowed)


def _replaying(body: bytes, receive: Receive) -> Receive:
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return pending.pop() if pending else await receive()

    return replay
