"""Connections that stall or end. The server runs in this process, so that its limits can be short
and its objects can be counted."""

import gc
import http.client
import json
import select
import socket
import struct
import threading

import pytest
import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from app.factory import create_app
from app.hub.endpoint import Endpoint
from app.settings import Settings
from app.web.connection_limits import Connection, reporting_to_connections
from tests.support.processes import TOKEN, free_port, wait_until

HEALTH = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
METRICS = "GET /metrics HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n"
LIST_TOOLS = '{"jsonrpc": "2.0", "id": 1, "method": "tools/list"}'


@pytest.fixture(scope="module")
def running():
    nowhere = Endpoint(f"http://127.0.0.1:{free_port()}")
    app = create_app(Settings.parse({"GATEWAY_TOKEN": TOKEN}), lambda: nowhere)
    config = uvicorn.Config(
        reporting_to_connections(app),
        port=free_port(),
        http=Connection,
        log_config=None,
        timeout_keep_alive=130,
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run)  # on uvloop, as the gateway is
    thread.start()
    try:
        wait_until(lambda: server.started, "the server")
        yield server
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture
def server(running, monkeypatch):
    monkeypatch.setattr("app.web.connection_limits.HEAD_TIMEOUT_S", 0.5)
    monkeypatch.setattr("app.web.connection_limits.LINGER_S", 0.5)
    return running


@pytest.fixture
def short_keep_alive(monkeypatch):
    monkeypatch.setattr("app.web.connection_limits.KEEP_ALIVE_S", 0.5)


def connect(server, sending=""):
    connection = socket.create_connection(("127.0.0.1", server.config.port), timeout=20)
    connection.sendall(sending.encode())
    return connection


def reply(connection):
    response = http.client.HTTPResponse(connection)
    response.begin()
    return response.status, response.read()


def test_without_a_token_idle_connections_close_while_one_with_a_token_stays(server):
    with connect(server, METRICS.format(TOKEN) + "\r\n") as proxy:
        assert reply(proxy)[0] == 200
        proxy.sendall(f"{HEALTH}\r\n".encode())  # a proxy sends all its callers' requests this way
        assert reply(proxy)[0] == 200
        with (
            connect(server) as silent,
            connect(server, HEALTH + "\r\n") as probe,
            connect(server, METRICS.format("wrong") + "\r\n") as refused,
        ):
            assert (reply(probe)[0], reply(refused)[0]) == (200, 401)
            assert [connection.recv(1) for connection in (silent, probe, refused)] == [b""] * 3
        proxy.sendall(f"{HEALTH}\r\n".encode())
        assert reply(proxy)[0] == 200


@pytest.mark.parametrize("has_shown_token", [False, True])
def test_a_head_that_comes_a_byte_at_a_time_is_refused(server, short_keep_alive, has_shown_token):
    with connect(server) as connection:
        if has_shown_token:
            connection.sendall(f"{METRICS.format(TOKEN)}\r\n".encode())
            assert reply(connection)[0] == 200
        connection.sendall(f"{HEALTH}X-Slow: ".encode())

        def is_answered():
            connection.sendall(b"a")
            return select.select([connection], [], [], 0)[0]

        wait_until(is_answered, "the refusal", seconds=20)
        status, body = reply(connection)
        assert (status, json.loads(body)["code"]) == (408, "request_timeout")
        assert connection.recv(1) == b""


def test_a_body_that_goes_on_after_its_refusal_is_cut_off(server):
    head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9999\r\n\r\n"
    with connect(server, head) as connection:
        assert reply(connection)[0] == 401
        with pytest.raises(ConnectionError):
            wait_until(lambda: connection.sendall(b"a"), "the connection's end", seconds=20)


def test_a_caller_that_reads_nothing_is_cut_off(server, short_keep_alive):
    download = "GET /docs/assets/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with connect(server, download * 30) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: not server.server_state.connections, "the connection's end", seconds=20)


def test_a_slow_request_with_a_token_is_not_cut_off(server, short_keep_alive):
    with connect(server, METRICS.format(TOKEN) + "Content-Length: 1\r\n\r\n") as connection:
        for _ in range(3):
            with connect(server) as silent:
                assert silent.recv(1) == b""
        connection.sendall(b" ")
        assert reply(connection)[0] == 200


@pytest.mark.parametrize(
    "request_",
    [
        "GET http://localhost:port/ HTTP/1.1\r\n\r\n",
        "CONNECT localhost:80 HTTP/1.1\r\n\r\n",
        f"{HEALTH}Content-Length: many\r\n\r\n",
        f"{HEALTH}Transfer-Encoding: chunked\r\n\r\nno size\r\n",
        "\x16\x03\x01",  # how TLS begins
    ],
)
def test_what_is_not_http_gets_our_own_error(server, request_):
    with connect(server, request_) as connection:
        status, body = reply(connection)
    assert (status, json.loads(body)["code"]) == (400, "malformed_request")


def test_an_offer_to_upgrade_is_passed_over(server):
    with connect(server, f"{HEALTH}Connection: Upgrade\r\nUpgrade: h2c\r\n\r\n") as connection:
        assert reply(connection)[0] == 200
        connection.sendall(f"{HEALTH}\r\n".encode())
        assert reply(connection)[0] == 200


def post(path, body):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n"
    return f"{head}Content-Length: {len(body)}\r\n\r\n{body}"


# What a caller sends, and the status that it waits for, if any.
VISITS = {
    "a health check": (f"{HEALTH}\r\n", 200),
    "a last request": (f"{HEALTH}Connection: close\r\n\r\n", 200),
    "pipelined requests": (f"{HEALTH}\r\n" * 5, 200),
    "a token": (f"{METRICS.format(TOKEN)}\r\n", 200),
    "a wrong token": (f"{METRICS.format('wrong')}\r\n", 401),
    "a query": (post("/v1/wings", "{}"), 503),
    "MCP": (post("/mcp", LIST_TOOLS), 200),
    "not HTTP": ("\x16\x03\x01", 400),
    "a head that is too long": (f"{HEALTH}X-Filler: {'a' * 70_000}", 413),
    "a head that times out": (HEALTH, 408),
    "nothing": ("", None),
    "half a head": (HEALTH, None),
    "half a body": (post("/mcp", LIST_TOOLS)[:-5], None),
    "a query that is not waited for": (post("/v1/wings", "{}"), None),
    "MCP that is not waited for": (post("/mcp", LIST_TOOLS), None),
}


@pytest.fixture
def old_objects_set_aside():
    """Or each look at the memory would go through all that earlier tests have left."""
    gc.freeze()


def protocols_in_memory():
    gc.collect()
    return {
        id(found) for found in gc.get_objects() if type(found) in (Connection, HttpToolsProtocol)
    }


@pytest.mark.parametrize("visit", VISITS)
def test_a_connection_that_was_closed_or_reset_is_forgotten(server, old_objects_set_aside, visit):
    sending, status = VISITS[visit]
    earlier = protocols_in_memory()
    with connect(server, sending) as closed, connect(server, sending) as reset:
        reset.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        if status:
            assert (reply(closed)[0], reply(reset)[0]) == (status, status)
        # Connections are accepted in order, so this answer shows that the server has both.
        with connect(server, f"{HEALTH}\r\n") as later:
            assert reply(later)[0] == 200
    wait_until(lambda: protocols_in_memory() <= earlier, "their memory", seconds=10)
