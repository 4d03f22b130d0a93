"""Limits on a connection, for what happens before the app sees a request.

By itself, uvicorn waits for a request for ever, buffers its head (the request line and headers)
without limit, refuses a URL that was typed with an accent, and sends its errors as plain text
without our headers. It has no public hook for any of these, so we extend its protocol class, and
pyproject.toml allows only the release of uvicorn that this is tested with.
"""

import asyncio
import re
import uuid

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from app.models.errors import GatewayError, MalformedRequest, RequestTimeout, TooLarge
from app.models.provenance import Provenance
from app.web.exchange import Exchange
from app.web.stamp import problem_response, stamp_headers

MAX_HEAD_BYTES = 60 * 1024  # httptools cannot parse a URL of 64 KiB
# The time for sending a head, from the connection's start or its last response. A connection that
# has shown a valid token gets uvicorn's keep-alive time on top. It is not a round number, so
# that a health check does not reuse its connection at the very moment that we close it.
HEAD_TIMEOUT_S = 12.0
LINGER_S = 2

_NOT_ASCII = re.compile(rb"[\x80-\xff]")


class GatewayProtocol(HttpToolsProtocol):
    _head_bytes: int | None = 0  # None while a body is being read
    _between_requests = True
    _refused = False
    _has_shown_token = False

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._waiting_since = self.loop.time()
        # One timer for the connection's whole life, so that a request only has to note the time.
        self._timer = self.loop.call_later(HEAD_TIMEOUT_S, self._close_if_stalled)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        if self._between_requests and not data.isascii():
            data = _escape_request_line(data)
        # The parser gets the data in pieces, so that we can stop a head as it reaches the limit.
        while data and not self._refused and not self.transport.is_closing():
            if self._head_bytes is None:
                piece_bytes = MAX_HEAD_BYTES
            elif piece_bytes := MAX_HEAD_BYTES - self._head_bytes:
                self._head_bytes += min(len(data), piece_bytes)
            else:
                limit = f"{MAX_HEAD_BYTES // 1024} KiB"
                self._refuse(TooLarge(f"The URL and headers are over {limit}. Send it by POST."))
                return
            super().data_received(data[:piece_bytes])
            data = data[piece_bytes:]

    def send_400_response(self, msg: str) -> None:
        self._refuse(MalformedRequest("This is not valid HTTP. In a URL, write a space as %20."))

    def on_message_begin(self) -> None:
        self._between_requests = False
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = None
        super().on_body(body)

    def on_chunk_header(self) -> None:
        self._head_bytes = 0  # after the last chunk come trailers, which are buffered as headers

    def on_message_complete(self) -> None:
        self._head_bytes, self._between_requests = 0, True
        super().on_message_complete()

    def on_response_complete(self) -> None:
        self._waiting_since = self.loop.time()
        self._has_shown_token = self._has_shown_token or self._request_has_token()
        super().on_response_complete()

    def _request_has_token(self) -> bool:
        exchange = self.cycle.scope.get("exchange")
        return isinstance(exchange, Exchange) and exchange.credential is not None

    def _close_if_stalled(self) -> None:
        if (seconds_left := self._seconds_left()) > 0:
            wait_s = min(seconds_left, HEAD_TIMEOUT_S)
            self._timer = self.loop.call_later(wait_s, self._close_if_stalled)
        elif self._is_reading_head() and not self._refused and not self.transport.is_closing():
            self._refuse(RequestTimeout("The headers did not arrive in time. Send them again."))
        else:
            self.transport.abort()  # close() would wait for a caller that has stopped reading

    def _seconds_left(self) -> float:
        is_answering = self.cycle is not None and not self.cycle.response_complete
        if is_answering and self._request_has_token():
            return HEAD_TIMEOUT_S  # a query has a deadline of its own
        allowed_s = HEAD_TIMEOUT_S
        if is_answering or self._has_shown_token:
            allowed_s += self.timeout_keep_alive
        return self._waiting_since + allowed_s - self.loop.time()

    def _is_reading_head(self) -> bool:
        """uvicorn makes a request's scope at its first byte, and its cycle after its head."""
        if self.cycle is None:
            return self.scope is not None
        return self.cycle.response_complete and self.cycle.scope is not self.scope

    def _refuse(self, error: GatewayError) -> None:
        self._refused = True
        exchange = Exchange(Provenance(request_id=uuid.uuid4().hex), route="other")
        response = problem_response(error, exchange)
        response.headers.update(stamp_headers(exchange) | {"Connection": "close"})
        head = b"".join(b"%b: %b\r\n" % header for header in response.raw_headers)
        self.transport.write(STATUS_LINE[error.status] + head + b"\r\n" + response.body)
        # Closing at once, with input unread, would reset the connection before the caller has
        # read why.
        self._timer.cancel()
        self._timer = self.loop.call_later(LINGER_S, self.transport.abort)


def _escape_request_line(data: bytes) -> bytes:
    """Percent-encodes what curl sends raw, such as the é of /v1/semantic?q=café."""
    line, newline, rest = data.partition(b"\n")
    return _NOT_ASCII.sub(lambda byte: b"%%%02X" % ord(byte[0]), line) + newline + rest
