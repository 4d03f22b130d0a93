"""uvicorn's HTTP protocol, with a limit on the request line and headers.

On its own it buffers them without end, before any token has been seen.
"""

import uuid

from uvicorn.protocols.http.httptools_impl import STATUS_LINE, HttpToolsProtocol

from app.models.errors import TooLarge
from app.models.provenance import Provenance
from app.web.exchange import Exchange
from app.web.stamp import problem_response, stamp_headers

MAX_HEAD_BYTES = 60 * 1024  # httptools cannot parse a URL of 64 KiB
LINGER_S = 2


class BoundedHeadProtocol(HttpToolsProtocol):
    _head_bytes: int | None = 0  # None while a body is being read
    _refused = False

    def data_received(self, data: bytes) -> None:
        while data and not self._refused and not self.transport.is_closing():
            if self._head_bytes is None:
                room = MAX_HEAD_BYTES
            elif room := MAX_HEAD_BYTES - self._head_bytes:
                self._head_bytes += min(len(data), room)
            else:
                self._refuse()
                return
            super().data_received(data[:room])
            data = data[room:]

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head_bytes = None
        super().on_body(body)

    def on_chunk_header(self) -> None:
        self._head_bytes = 0  # after the last chunk come trailers, which are buffered as headers

    def on_message_complete(self) -> None:
        self._head_bytes = 0
        super().on_message_complete()

    def _refuse(self) -> None:
        self._refused = True
        error = TooLarge(
            f"The URL and headers are over {MAX_HEAD_BYTES // 1024} KiB. Send the query by POST."
        )
        exchange = Exchange(Provenance(request_id=uuid.uuid4().hex), route="other")
        response = problem_response(error, exchange)
        response.headers.update(stamp_headers(exchange) | {"Connection": "close"})
        head = b"".join(b"%b: %b\r\n" % header for header in response.raw_headers)
        self.transport.write(STATUS_LINE[error.status] + head + b"\r\n" + response.body)
        # Closing with input unread would reset the connection before the caller has read why.
        self.loop.call_later(LINGER_S, self.transport.close)
