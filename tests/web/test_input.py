import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import seed
from tests.support.checks import assert_problem, texts, thorough
from tests.support.processes import TOKEN, clean_environment
from tests.support.wire import raw, tool_call


@pytest.mark.parametrize(
    ("url", "naming"),
    [
        ("semantic", "query is required"),
        ("semantic?query=%20", "query cannot be blank"),
        ("semantic?query=a&wng=a", "'wng'. Did you mean wing?"),
        ("semantic?query=a&q=b", "query is given twice"),
        ("semantic?query=a&limit=1&limit=2", "'limit' is given more than once"),
        ("semantic?query=a&limit=0", "limit"),
        ("semantic?query=a&limit=101", "limit"),
        ("semantic?query=a&limit=five", "limit"),
        ("semantic?query=a&max_distance=nan", "max_distance"),
        ("semantic?query=a&offset=5", "'offset'"),
        ("semantic?query=a&format=xml", "format"),
        ("semantic?query=a&on_error=ignore", "on_error"),
        ("semantic?query=a%00b", "query cannot hold a NUL"),
        ("semantic?query=caf%E9", "query"),
        ("semantic?query=a&wing=%ED%A0%80", "wing"),
        ("semantic?query=a&%FF=1", "Unknown parameter"),
        (f"semantic?query={'a' * 10_001}", "query"),
        ("semantic?query=a" + "&wing=a" * 11, "wing"),
        ("verbatim?query=a&match=fuzzy", "match"),
        ("verbatim?query=%20&match=near", "query"),
        ("verbatim?query=a&cursor=e30", "cursor"),
        ("verbatim?query=a&cursor=%E5%A4%87", "cursor"),
        ("entity?entity=" + "a" * 129, "entity"),
        ("entity?entity=a&as_of=yesterday", "as_of"),
        ("temporal?since=03/04/2026", "since cannot be '03/04/2026': day and month"),
        ("temporal?since=2026-02-30", "since cannot be '2026-02-30': there is no such date"),
        ("temporal?before=9999-12-31T23:59:59-23:00", "before"),
        ("temporal?since=2026-02-01&before=2026-01-01", "since must be earlier than before"),
        ("temporal?since=2026-02-01&before=2026-02-01&on_error=skip", "exclusive"),
        ("temporal?wing=billing", "kind=drawers"),
        ("temporal?kind=drawers&entity=svc", "entity"),
        ("recall", "ref is required"),
        ("recall?ref=mempalace:only/two", "ref must be mempalace:"),
        ("recall?" + "&ref=a" * 101, "ref"),
        ("wake-up?max_chars=10", "max_chars"),
    ],
    ids=lambda value: value[:50],
)
def test_bad_parameters_are_named(stock, url, naming):
    assert_problem(stock.gateway.http.get(f"/v1/{url}"), 422, "invalid_request", naming)


@pytest.mark.parametrize(
    ("body", "naming"),
    [
        (b"query=redis", "body is not valid JSON"),
        (b'["redis"]', "body must be a JSON object"),
        (b"[" * 100_000, "body"),
        (b'{"query": "\xff"}', "UTF-8"),
        (b'{"query": "a", "limit": ' + b"9" * 5000 + b"}", "body"),
        (b'{"query": "\\ud800"}', "query"),
        (b'{"query": "a", "context": "\\ud800", "\\udc00": 1}', "Unknown parameter"),
        (b'{"query": 7}', "query"),
        (b'{"query": "a", "limit": true}', "limit"),
        (b'{"query": "a", "wing": [{}]}', "wing"),
        (b'{"query": "a", "since": 2026}', "since"),
    ],
    ids=lambda value: str(value)[:50],
)
def test_bad_bodies_are_named(stock, body, naming):
    response = stock.gateway.http.post("/v1/semantic", content=body)
    assert_problem(response, 422, "invalid_request", naming)


def test_input_as_people_send_it_gives_the_same_answer(stock):
    clean = {"query": "redis", "wing": ["billing"], "limit": 1}
    bodies = [
        json.dumps(clean).encode("utf-8-sig"),
        json.dumps(clean).encode("utf-16"),  # PowerShell's redirection
        json.dumps({"q": " redis\n", "wing": " billing ", "limit": "1", "room": "", "since": None}),
    ]
    as_curl_does = {"Content-Type": "application/x-www-form-urlencoded"}
    responses = [
        stock.gateway.http.post("/v1/semantic", content=b, headers=as_curl_does) for b in bodies
    ]
    responses.append(stock.gateway.http.post("/v1/semantic?limit=1", json={"q": "redis"}))
    responses.append(stock.gateway.get("semantic", q="redis", limit=1, room="", on_error="FAIL"))
    assert [texts(response.json()) for response in responses] == [[seed.REDIS_NOTE]] * 5


def test_a_url_as_people_type_it_and_mcp_as_curl_sends_it(stock):
    rest = ["Host: localhost", f"Authorization: Bearer {TOKEN}"]
    typed = raw(stock.gateway, "GET /v1/verbatim?q=备份 HTTP/1.1", *rest)
    assert texts(typed.json()) == ["每日复盘和备份"]
    spaced = raw(stock.gateway, "GET /v1/verbatim?q=two words HTTP/1.1", *rest)
    assert_problem(spaced, 400, "malformed_request", "%20")
    call = json.dumps(tool_call("mempalace_verbatim", query="备份"), ensure_ascii=False)
    as_curl_does = {"Content-Type": "application/x-www-form-urlencoded"}
    reply = stock.gateway.http.post("/mcp", content=call, headers=as_curl_does).json()
    assert texts(reply["result"]["structuredContent"]) == ["每日复盘和备份"]


@pytest.mark.parametrize(
    ("accept", "chosen", "media_type"),
    [
        ("text/markdown", "", "text/markdown"),
        ("text/markdown, application/json", "", "text/markdown"),
        ("text/markdown;q=0.5, application/json", "", "application/json"),
        ("text/markdown;q=0", "", "application/json"),
        ("text/html, */*", "", "application/json"),
        ("text/markdown", "json", "application/json"),
        ("application/json", "Markdown", "text/markdown"),
    ],
)
def test_format(stock, accept, chosen, media_type):
    response = stock.gateway.http.get(f"/v1/wings?format={chosen}", headers={"Accept": accept})
    assert response.headers["content-type"].startswith(media_type)


@pytest.mark.slow
@pytest.mark.parametrize("phases", ["examples,fuzzing", thorough("coverage")])
def test_schemathesis_finds_no_5xx_and_no_reply_outside_the_schema(extended, tmp_path, phases):
    conforming = ("status_code", "content_type", "response_schema")
    checks = ",".join(["not_a_server_error", *(f"{part}_conformance" for part in conforming)])
    headers = (f"Authorization: Bearer {TOKEN}", "X-Device: fuzz", "X-Agent: fuzz")
    command = [
        Path(sys.executable).with_name("schemathesis"),
        *("run", f"{extended.gateway.url}/openapi.json", "--checks", checks, "--seed", "7"),
        *(f"--header={header}" for header in headers),
        *("--max-examples", "12", "--phases", phases, "--no-color"),
    ]
    before = extended.gateway.metric("requests_total", status="200")
    done = subprocess.run(
        command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout[-6000:]
    assert extended.gateway.metric("requests_total", status="200") - before > 100
