"""uvicorn's HTTP protocol, for what happens before the app sees a request.

On its own it buffers the request line and headers without end, refuses a URL that was typed with
an accent in it, and answers in plain text with no stamp.
"""

import re
import uuid

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from app.models.errors import GatewayError, MalformedRequest, TooLarge
from app.models.provenance import Provenance
from app.web.exchange import Exchange
from app.web.stamp import problem_response, stamp_headers

MAX_HEAD_BYTES = 60 * 1024  # httptools cannot parse a URL of 64 KiB
LINGER_S = 2

_NOT_ASCII = re.compile(rb"[\x80-\xff]")


class GatewayProtocol(HttpToolsProtocol):
    _head_bytes: int | None = 0  # None while a body is being read
    _between_requests = True
    _refused = False

    def data_received(self, data: bytes) -> None:
        if self._between_requests:
            line, newline, rest = data.partition(b"\n")
            data = _NOT_ASCII.sub(lambda byte: b"%%%02X" % ord(byte[0]), line) + newline + rest
        while data and not self._refused and not self.transport.is_closing():
            if self._head_bytes is None:
                room = MAX_HEAD_BYTES
            elif room := MAX_HEAD_BYTES - self._head_bytes:
                self._head_bytes += min(len(data), room)
            else:
                limit = f"{MAX_HEAD_BYTES // 1024} KiB"
                self._refuse(TooLarge(f"The URL and headers are over {limit}. Send it by POST."))
                return
            super().data_received(data[:room])
            data = data[room:]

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

    def _refuse(self, error: GatewayError) -> None:
        self._refused = True
        exchange = Exchange(Provenance(request_id=uuid.uuid4().hex), route="other")
        response = problem_response(error, exchange)
        response.headers.update(stamp_headers(exchange) | {"Connection": "close"})
        head = b"".join(b"%b: %b\r\n" % header for header in response.raw_headers)
        self.transport.write(STATUS_LINE[error.status] + head + b"\r\n" + response.body)
        # Closing with input unread would reset the connection before the caller has read why.
        self.loop.call_later(LINGER_S, self.transport.close)
