"""The outermost layer: stamps every response, renders every error, and records every request."""

import time
import traceback
from collections.abc import Collection
from pathlib import Path

import structlog
from pydantic_core import to_json
from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from app.models.envelope import SearchEnvelope
from app.models.errors import GatewayError, InternalError
from app.models.results import refs_in, wings_in
from app.web.caller_headers import read_names
from app.web.exchange import Exchange
from app.web.metrics import Metrics

RETRY_AFTER_S = 2
MAX_WINGS_LOGGED = 100

log = structlog.get_logger()


class Stamp:
    """Adds the provenance headers to every response, turns any exception into a problem document,
    and writes each request's log line and metrics."""

    def __init__(
        self, app: ASGIApp, metrics: Metrics, routes: Collection[str], *, log_refs: bool
    ) -> None:
        self._app = app
        self._metrics = metrics
        self._routes = routes
        self._log_refs = log_refs

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # No route redirects: clients drop their token on the way, and proxies their scheme.
        scope["path"] = path = scope["path"].removesuffix("/") or "/"
        # A path is the caller's text, so only known ones reach the log and the metrics.
        route = path if path in self._routes else "other"
        scope["exchange"] = exchange = Exchange.begin(route)

        async def stamped(message: Message) -> None:
            if message["type"] == "http.response.start":
                exchange.status = message["status"]
                message["headers"] = [*message.get("headers", ()), *stamp_headers(exchange)]
            await send(message)

        started = time.perf_counter()
        try:
            with self._metrics.in_flight.track_inprogress():
                read_names(Headers(scope=scope), exchange.provenance)
                await self._app(scope, receive, stamped)
        except Exception as error:
            await problem_response(explained(error, exchange), exchange)(scope, receive, stamped)
        finally:
            seconds = time.perf_counter() - started
            self._metrics.record(exchange, seconds)
            _log_request(scope["method"], exchange, seconds, with_refs=self._log_refs)
            # Frees the answer, since uvicorn keeps the last request of each open connection.
            exchange.envelope = None


def explained(error: Exception, exchange: Exchange) -> GatewayError:
    """Returns the error as the caller may see it, and records its code. A bug is logged without
    its message, which could hold a query or a drawer."""
    if not isinstance(error, GatewayError):
        frames = traceback.extract_tb(error.__traceback__)
        log.error(
            "internal_error",
            request_id=exchange.provenance.request_id,
            exception=type(error).__name__,
            frames=[f"{Path(f.filename).name}:{f.lineno} {f.name}" for f in frames[-8:]],
        )
        error = InternalError("The gateway failed. Its log has the place, under this request id.")
    exchange.error_code = error.code
    return error


def problem_response(error: GatewayError, exchange: Exchange) -> Response:
    body = to_json(error.problem(exchange.provenance))
    return Response(body, error.status, error.headers, "application/problem+json")


def stamp_headers(exchange: Exchange) -> list[tuple[bytes, bytes]]:
    provenance = exchange.provenance
    headers = {
        "X-Provenance-Device": provenance.device or "unknown",
        "X-Provenance-Agent": provenance.agent or "unknown",
        "X-Provenance-Trust": provenance.trust,
        "X-Request-Id": provenance.request_id or "",
        "Cache-Control": "no-store",
        "X-Content-Type-Options": "nosniff",
    }
    if provenance.primary:
        headers["X-Provenance-Primary"] = provenance.primary
    if exchange.status == 503:
        headers["Retry-After"] = str(RETRY_AFTER_S)
    headers |= exchange.cors_headers
    return [(name.lower().encode(), value.encode("latin-1")) for name, value in headers.items()]


def _log_request(method: str, exchange: Exchange, seconds: float, *, with_refs: bool) -> None:
    provenance, envelope = exchange.provenance, exchange.envelope
    results = list(envelope.results) if envelope else []
    if isinstance(envelope, SearchEnvelope):
        results += envelope.facts
    wings = sorted({wing for result in results for wing in wings_in(result) if wing})
    refs = (ref for result in results for ref in refs_in(result))
    log.info(
        "request",
        request_id=provenance.request_id,
        method=method,
        route=exchange.route,
        mode=exchange.mode,
        status=exchange.status,
        code=exchange.error_code,
        duration_ms=round(seconds * 1000, 1),
        device=provenance.device,
        agent=provenance.agent,
        trust=provenance.trust,
        token_id=provenance.token_id,
        results=len(envelope.results) if envelope else None,
        complete=envelope.complete if envelope else None,
        wings=wings[:MAX_WINGS_LOGGED] if envelope else None,
        **({"refs": list(dict.fromkeys(refs))} if with_refs and envelope else {}),
    )
