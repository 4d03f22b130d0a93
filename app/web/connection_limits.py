"""Limits on a connection, for what happens before the app sees a request.

By itself, uvicorn waits for a request for ever, buffers its head (the request line and headers)
without limit, refuses a URL that was typed with an accent, and sends its errors as plain text
without our headers. It has no option for any of these. So a `Connection` stands between the socket
and uvicorn, and talks to uvicorn only as asyncio would.
"""

import asyncio
import re
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import httptools
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app.models.errors import GatewayError, MalformedRequest, RequestTimeout, TooLarge
from app.web.exchange import Exchange
from app.web.stamp import problem_response, stamp_headers

MAX_HEAD_BYTES = 60 * 1024  # httptools cannot parse a URL of 64 KiB
# The time for sending a head, from the connection's start or its last response. It is not a round
# number, so that a health check does not reuse its connection at the very moment that we close it.
HEAD_TIMEOUT_S = 12.0
# A connection that has shown a valid token gets this on top. It is longer than Traefik (90 s) and
# Caddy (120 s) keep an idle connection, so that they close first.
KEEP_ALIVE_S = 130
LINGER_S = 2

_NOT_ASCII = re.compile(rb"[\x80-\xff]")


class Connection(asyncio.Protocol):
    """Passes a caller's bytes on to uvicorn, unless they are malformed, too many or too slow."""

    def __init__(self, app_state: dict[str, Any], **uvicorns_arguments: Any) -> None:
        # uvicorn copies this state into each request, so a request can find its connection. A
        # context variable would work too, but under uvloop it would leak the connection.
        state = app_state | {"connection": self}
        self._uvicorn: asyncio.Protocol = HttpToolsProtocol(app_state=state, **uvicorns_arguments)
        self._loop = asyncio.get_running_loop()
        self._reader = _HeadReader()
        self._waiting_since = self._loop.time()
        self._answering: Scope | None = None
        self._has_shown_token = self._is_refused = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        self._transport = transport
        self._uvicorn.connection_made(transport)
        # One timer serves the connection's whole life, so a request only has to note the time.
        self._timer = self._loop.call_later(HEAD_TIMEOUT_S, self._close_if_stalled)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        # If uvicorn is told of an error, such as a reset, it leaves its keep-alive timer running,
        # and that holds the connection in memory.
        self._uvicorn.connection_lost(None)

    def pause_writing(self) -> None:
        self._uvicorn.pause_writing()

    def resume_writing(self) -> None:
        self._uvicorn.resume_writing()

    def data_received(self, data: bytes) -> None:
        if self._reader.is_between_requests and not data.isascii():
            data = _escape_request_line(data)
        try:
            while data and self._is_open():
                piece = self._reader.take(data)
                self._uvicorn.data_received(piece)
                data = data[len(piece) :]
        except GatewayError as error:
            self._refuse(error)

    async def answer(self, app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
        self._answering = scope
        try:
            await app(scope, receive, send)
        finally:
            self._waiting_since = self._loop.time()
            self._has_shown_token |= _has_token(scope)
            if self._answering is scope:  # a pipelined request may have begun already
                self._answering = None

    def _is_open(self) -> bool:
        return not self._is_refused and not self._transport.is_closing()

    def _close_if_stalled(self) -> None:
        if (seconds_left := self._seconds_left()) > 0:
            wait_s = min(seconds_left, HEAD_TIMEOUT_S)
            self._timer = self._loop.call_later(wait_s, self._close_if_stalled)
        elif self._reader.is_in_head and not self._answering and self._is_open():
            self._refuse(RequestTimeout("The headers did not arrive in time. Send them again."))
        else:
            self._transport.abort()  # close() would wait for a caller that has stopped reading

    def _seconds_left(self) -> float:
        if self._answering and _has_token(self._answering):
            return HEAD_TIMEOUT_S  # a query has a deadline of its own
        extra_s = KEEP_ALIVE_S if self._answering or self._has_shown_token else 0
        return self._waiting_since + HEAD_TIMEOUT_S + extra_s - self._loop.time()

    def _refuse(self, error: GatewayError) -> None:
        self._is_refused = True
        exchange = Exchange.begin("other")
        response = problem_response(error, exchange)
        headers = [*response.raw_headers, *stamp_headers(exchange), (b"connection", b"close")]
        lines = [f"HTTP/1.1 {error.status} {HTTPStatus(error.status).phrase}".encode()]
        lines += [b"%b: %b" % header for header in headers]
        self._transport.write(b"\r\n".join([*lines, b"", response.body]))
        # Closing at once, with input unread, would reset the connection before the caller has
        # read why.
        self._timer.cancel()
        self._timer = self._loop.call_later(LINGER_S, self._transport.abort)


def reporting_to_connections(app: ASGIApp) -> ASGIApp:
    """Wraps the app, so that a connection knows when it is being answered."""

    async def reporting(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http":
            await scope["state"]["connection"].answer(app, scope, receive, send)
        else:
            await app(scope, receive, send)

    return reporting


class _HeadReader:
    """Runs the same parser as uvicorn one step ahead of it, to learn where each head ends."""

    def __init__(self) -> None:
        self.is_between_requests, self.is_in_head = True, False
        self._head_bytes: int | None = 0  # None while a body is being read
        self._url = b""
        self._parser = httptools.HttpRequestParser(self)
        self._parser.set_dangerous_leniencies(lenient_data_after_close=True)  # as uvicorn does

    def take(self, data: bytes) -> bytes:
        """Returns as much of the data as may go to uvicorn now, or raises a refusal."""
        piece = data[: MAX_HEAD_BYTES - (self._head_bytes or 0)]
        if not piece:
            limit = f"{MAX_HEAD_BYTES // 1024} KiB"
            raise TooLarge(f"The URL and headers are over {limit}. Send it by POST.")
        if self._head_bytes is not None:
            self._head_bytes += len(piece)
        try:
            with suppress(httptools.HttpParserUpgrade):  # such a request is served without it
                self._parser.feed_data(piece)
        except httptools.HttpParserError:
            detail = "This is not valid HTTP. In a URL, write a space as %20."
            raise MalformedRequest(detail) from None
        return piece

    def on_message_begin(self) -> None:
        self.is_between_requests, self.is_in_head, self._url = False, True, b""

    def on_url(self, part: bytes) -> None:
        self._url += part

    def on_headers_complete(self) -> None:
        httptools.parse_url(self._url).path.decode("ascii")  # raises where uvicorn would
        self.is_in_head, self._head_bytes = False, None

    def on_body(self, body: bytes) -> None:
        self._head_bytes = None

    def on_chunk_header(self) -> None:
        self._head_bytes = 0  # after the last chunk come trailers, which are buffered as headers

    def on_message_complete(self) -> None:
        self.is_between_requests, self._head_bytes = True, 0


def _has_token(scope: Scope) -> bool:
    return "exchange" in scope and scope["exchange"].credential is not None


def _escape_request_line(data: bytes) -> bytes:
    """Percent-encodes what curl sends raw, such as the é of /v1/semantic?q=café."""
    line, newline, rest = data.partition(b"\n")
    return _NOT_ASCII.sub(lambda byte: b"%%%02X" % ord(byte[0]), line) + newline + rest
