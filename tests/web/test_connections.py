"""Connections that stall. The server runs in this process, so that its limits can be short."""

import asyncio
import http.client
import json
import select
import socket
import threading

import pytest
import uvicorn

from app.factory import create_app
from app.hub.client import Endpoint
from app.settings import Settings
from app.web import protocol
from tests.support.processes import TOKEN, free_port, wait_until

HEALTH = "GET /healthz HTTP/1.1\r\nHost: localhost\r\n"
METRICS = "GET /metrics HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {}\r\n"


@pytest.fixture(scope="module")
def running():
    nowhere = Endpoint(f"http://127.0.0.1:{free_port()}")
    app = create_app(Settings.parse({"GATEWAY_TOKEN": TOKEN}), lambda: nowhere)
    config = uvicorn.Config(app, port=free_port(), http=protocol.GatewayProtocol, log_config=None)
    server = uvicorn.Server(config)
    thread = threading.Thread(target=asyncio.run, args=[server.serve()])
    thread.start()
    try:
        wait_until(lambda: server.started, "the server")
        yield server
    finally:
        server.should_exit = True
        thread.join()


@pytest.fixture
def server(running, monkeypatch):
    monkeypatch.setattr(protocol, "HEAD_TIMEOUT_S", 0.5)
    monkeypatch.setattr(protocol, "LINGER_S", 0.5)
    running.config.timeout_keep_alive = 130
    return running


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
def test_a_head_that_comes_a_byte_at_a_time_is_refused(server, has_shown_token):
    server.config.timeout_keep_alive = 1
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


def test_a_caller_that_reads_nothing_is_cut_off(server):
    server.config.timeout_keep_alive = 0.1
    download = "GET /docs/assets/swagger-ui-bundle.js HTTP/1.1\r\nHost: localhost\r\n\r\n"
    with connect(server, download * 30) as connection:
        assert connection.recv(12) == b"HTTP/1.1 200"
        wait_until(lambda: not server.server_state.connections, "the connection's end", seconds=20)


def test_a_slow_request_with_a_token_is_not_cut_off(server):
    server.config.timeout_keep_alive = 0.1
    with connect(server, METRICS.format(TOKEN) + "Content-Length: 1\r\n\r\n") as connection:
        for _ in range(3):
            with connect(server) as silent:
                assert silent.recv(1) == b""
        connection.sendall(b" ")
        assert reply(connection)[0] == 200
