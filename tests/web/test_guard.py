import socket

import httpx
import pytest

from tests.support.checks import assert_problem, assert_stamped
from tests.support.processes import AUTH, TOKEN
from tests.support.wire import raw

PUBLIC = "memory.example.com"
APP = "https://app.example.com"
SCRIPT = "/ui/scripts/main.js"
BEARER = f"Authorization: Bearer {TOKEN}"


@pytest.fixture(scope="module", params=["127.0.0.1", "0.0.0.0"])
def guarded(request, rigs, stock):
    """The same policy on both bind addresses, always called over loopback."""
    policy = {"allowed_hosts": f"{PUBLIC}, pinned.example.com:8443, [::1]", "allowed_origins": APP}
    with rigs.gateway(stock.hub, options=["--host", request.param], **policy) as gateway:
        yield gateway


def send(gateway, path="/v1/wings", method="GET", **headers):
    headers = {"Host": PUBLIC, **AUTH} | {k.replace("_", "-"): v for k, v in headers.items()}
    given = {name: value for name, value in headers.items() if value is not None}
    return httpx.request(method, gateway.url + path, headers=given, trust_env=False, verify=False)


@pytest.mark.parametrize(
    ("host", "origin", "code"),
    [
        (PUBLIC, None, None),
        ("MEMORY.Example.com:8080", None, None),
        (f"{PUBLIC}.", None, None),
        ("pinned.example.com:8443", None, None),
        ("[0:0:0:0:0:0:0:1]:9", None, None),
        (PUBLIC, APP, None),
        (PUBLIC, "HTTPS://app.example.com:443", None),
        ("127.0.0.1", None, "host_not_allowed"),  # the list is the whole list
        ("localhost", None, "host_not_allowed"),
        ("pinned.example.com", None, "host_not_allowed"),
        ("pinned.example.com:8444", None, "host_not_allowed"),
        (f"{PUBLIC}.evil.test", None, "host_not_allowed"),
        (f"evil{PUBLIC}", None, "host_not_allowed"),
        (f"a.{PUBLIC}", None, "host_not_allowed"),
        (f"{PUBLIC}@evil.test", None, "host_not_allowed"),
        (f"{PUBLIC}:80, evil.test", None, "host_not_allowed"),
        ("evil.test", APP, "host_not_allowed"),
        (PUBLIC, "null", "origin_not_allowed"),
        (PUBLIC, "", "origin_not_allowed"),
        (PUBLIC, f"https://{PUBLIC}", "origin_not_allowed"),
        (PUBLIC, "http://app.example.com", "origin_not_allowed"),
        (PUBLIC, f"{APP}:8443", "origin_not_allowed"),
        (PUBLIC, f"{APP}.evil.test", "origin_not_allowed"),
        (PUBLIC, f"{APP}/", "origin_not_allowed"),
    ],
)
def test_host_and_origin(guarded, host, origin, code):
    response = send(guarded, Host=host, Origin=origin, X_Forwarded_Host=PUBLIC)
    if code:
        assert_problem(response, 403, code)
        assert_problem(send(guarded, "/mcp", "POST", Host=host, Origin=origin), 403, code)
    else:
        assert response.status_code == 200
    assert response.headers.get("access-control-allow-origin") == (None if code else origin)


@pytest.mark.parametrize(
    ("lines", "status", "code"),
    [
        ([BEARER], 403, "host_not_allowed"),
        ([f"Host: {PUBLIC}", f"Host: {PUBLIC}", BEARER], 403, "host_not_allowed"),
        ([f"Host: {PUBLIC}", f"Origin: {APP}", "Origin: null", BEARER], 403, "origin_not_allowed"),
        ([f"Host: {PUBLIC}", BEARER, BEARER], 401, "unauthorized"),
        ([f"Host: {PUBLIC}", "Authorization: Bearer tökën\udcff"], 401, "unauthorized"),
        ([f"Host: {PUBLIC}", BEARER, "X-Agent: a", "X-Agent: b"], 400, "invalid_provenance"),
        ([f"Host: {PUBLIC}", BEARER, "X-Device: bjørn"], 400, "invalid_provenance"),
    ],
)
def test_missing_doubled_and_non_ascii_headers(guarded, lines, status, code):
    assert_problem(raw(guarded, "GET /v1/wings HTTP/1.1", *lines), status, code)


@pytest.mark.parametrize(
    ("authorization", "naming"),
    [
        (None, "Authorization: Bearer"),
        (TOKEN, "the word Bearer"),
        (f"Basic {TOKEN}", "the word Bearer"),
        ("Bearer", "unset variable"),
        (f"Bearer {TOKEN}x", "not one that"),
        (f"Bearer {TOKEN[:-1]}", "not one that"),
        ("Bearer ${TOKEN}", "not expanded"),
        ("Bearer $TOKEN", "not expanded"),
        ("Bearer {env:TOKEN}", "not expanded"),
    ],
)
def test_tokens_that_do_not_open(guarded, authorization, naming):
    for path in (f"/v1/wings?token={TOKEN}", "/mcp", "/no/such/route"):
        response = send(guarded, path, Authorization=authorization)
        assert_problem(response, 401, "unauthorized", naming)
        assert_stamped(response, "none")


@pytest.mark.parametrize(
    ("device", "naming"),
    [
        ("${DEVICE}", "not expanded"),
        ("", "unset variable"),
        ("x" * 65, "1 to 64"),
        ('a"b', "1 to 64"),
    ],
)
def test_bad_provenance(guarded, device, naming):
    response = send(guarded, X_Device=device, X_Agent="pi")
    assert_problem(response, 400, "invalid_provenance", naming)
    assert response.headers["x-provenance-device"] == "unknown"
    assert response.json()["provenance"]["agent"] == "pi"


@pytest.mark.parametrize(
    ("path", "needs_host", "needs_token", "status"),
    [
        ("/healthz", False, False, 200),
        ("/readyz", False, False, 200),
        ("/metrics", False, True, 200),
        ("/docs", True, False, 200),
        ("/docs/assets/swagger-ui.css", True, False, 200),
        ("/docs/assets/other", True, False, 404),
        ("/openapi.json", True, False, 200),
        ("/.well-known/oauth-protected-resource/mcp", True, False, 404),
        ("/register", True, False, 404),
        ("/v1/status/", True, True, 200),
        ("/healthz/more", True, True, 404),
        ("/", True, True, 404),
    ],
)
def test_what_each_path_needs(guarded, path, needs_host, needs_token, status):
    response = send(guarded, path, X_Device="Kim's box 2")
    assert response.status_code == status
    assert response.headers["x-provenance-device"] == "Kim's box 2"
    assert_stamped(response, "advisory" if needs_token else "none")
    assert send(guarded, path, Host="10.0.0.7:8080").status_code == (403 if needs_host else status)
    assert send(guarded, path, Authorization=None).status_code == (401 if needs_token else status)


@pytest.mark.parametrize("origin", [f"https://{PUBLIC}", "https://evil.test", "null", APP])
@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_the_explorers_files_take_any_origin_and_get_no_cors(guarded, method, origin):
    response = send(guarded, SCRIPT, method, Origin=origin, Authorization=None)
    assert response.status_code == 200
    assert not [name for name in response.headers if name.startswith("access-control-")]
    assert send(guarded, SCRIPT, method, Origin=origin, Host="evil.test").status_code == 403


@pytest.mark.parametrize(
    "request_line",
    [
        "GET /v1/status",
        f"GET /v1/status?{SCRIPT}",
        "GET /mcp",
        "POST /mcp",
        "GET /metrics",
        "GET /healthz",
        "GET /docs",
        "GET /",
        "GET /ui/../v1/status",
        "GET /ui/%2e%2e/v1/status",
        f"GET {SCRIPT}/../../../v1/status",
        "GET /ui/scripts/../scripts/main.js",
        f"GET /{SCRIPT}",
        "GET /ui/scripts/other.js",
        f"POST {SCRIPT}",
        f"OPTIONS {SCRIPT}",
    ],
)
def test_nothing_else_takes_an_unlisted_origin(guarded, request_line):
    """Sent raw, since a client would tidy the path."""
    for origin in ("https://evil.test", f"https://{PUBLIC}"):
        lines = [f"{request_line} HTTP/1.1", f"Host: {PUBLIC}", f"Origin: {origin}", BEARER]
        assert_problem(raw(guarded, *lines), 403, "origin_not_allowed")


def test_probes_give_only_a_status(guarded):
    assert [send(guarded, path).json() for path in ("/healthz", "/readyz")] == [
        {"status": "ok"}
    ] * 2


def test_preflight_needs_a_listed_origin_and_no_token(guarded):
    asking = {
        "Authorization": None,
        "Access_Control_Request_Method": "POST",
        "Access_Control_Request_Headers": "authorization, x-device",
    }
    response = send(guarded, "/mcp", "OPTIONS", Origin=APP, **asking)
    assert response.status_code == 204
    assert response.headers["access-control-allow-origin"] == APP
    assert response.headers["access-control-allow-headers"] == "authorization, x-device"
    assert send(guarded, "/mcp", "OPTIONS", Origin="https://evil.test", **asking).status_code == 403


@pytest.mark.parametrize(
    ("method", "path", "allow"), [("DELETE", "/v1/recall", "GET, POST"), ("GET", "/mcp", "POST")]
)
def test_other_methods(guarded, method, path, allow):
    response = send(guarded, path, method)
    assert_problem(response, 405, "method_not_allowed")
    assert response.headers["allow"] == allow


@pytest.mark.parametrize("path", ["/v1/semantic", "/mcp"])
def test_an_oversized_body_is_refused_before_it_has_all_been_sent(guarded, path):
    start = [f"POST {path} HTTP/1.1", f"Host: {PUBLIC}", BEARER]
    assert_problem(raw(guarded, *start, "Content-Length: 9000000000"), 413, "too_large")
    chunks = (b"10000\r\n" + b"x" * 0x10000 + b"\r\n") * 5  # and no last chunk
    assert_problem(
        raw(guarded, *start, "Transfer-Encoding: chunked", body=chunks), 413, "too_large"
    )


def test_an_oversized_url_or_header_is_refused(guarded):
    for lines in (
        [f"GET /v1/semantic?q={'%E5%A4%87' * 9000} HTTP/1.1"],
        ["GET /healthz HTTP/1.1", f"X-Filler: {'x' * 3_000_000}"],
    ):
        assert_problem(raw(guarded, *lines), 413, "too_large", "POST")


def test_a_body_that_never_comes_does_not_hold_its_place(rigs, stock):
    with rigs.gateway(stock.hub, query_timeout_s=0.3) as gateway:
        start = ["POST /v1/wings HTTP/1.1", "Host: localhost", BEARER, "Content-Length: 5"]
        assert_problem(raw(gateway, *start), 408, "request_timeout")
        with socket.create_connection(("127.0.0.1", gateway.port)) as connection:
            connection.sendall("\r\n".join([*start, "", "{"]).encode())
        assert gateway.http.get("/healthz").is_success
    assert gateway.log_lines("internal_error") == []
