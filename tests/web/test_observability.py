from app.web.metrics import MAX_CALLERS
from tests.support.in_process import tool_text, wired
from tests.support.processes import metric_value
from tests.support.wire import call_tool


def test_metrics_count_what_happened(rigs, stock):
    with rigs.gateway(stock.hub) as gateway:
        gateway.http.get("/v1/verbatim?q=redis", headers={"X-Device": "box", "X-Agent": "pi"})
        gateway.http.get(
            "/v1/wings", headers={"Authorization": "Bearer no", "X-Device": "stranger"}
        )
        gateway.http.get("/some/private/words")
        call_tool(gateway.http, "mempalace_kg_query", entity="svc")
        call_tool(gateway.http, "mempalace_kg_query")
        metric = gateway.metric
        verbatim = {"route": "/v1/verbatim", "status": "200", "mode": "verbatim"}
        assert metric("requests_total", **verbatim) == 1
        assert metric("request_duration_seconds_count", **verbatim) == 1
        assert metric("requests_total", route="other", status="404") == 1
        assert metric("incomplete_answers_total", mode="verbatim") == 1
        assert metric("refusals_total", reason="unauthorized") == 1
        assert metric("caller_requests_total", device="box", agent="pi") == 1
        assert metric("caller_requests_total", device="stranger") == 0
        assert metric("mcp_tool_calls_total", mode="entity", outcome="ok") == 1
        assert metric("mcp_tool_calls_total", mode="entity", outcome="invalid_request") == 1
        assert metric("hub_calls_total", tool="mempalace_search", outcome="ok") == 1
        assert metric("hub_call_duration_seconds_count", tool="mempalace_search") == 1
        assert metric("hub_up") == metric("build_info") == 1
        assert metric("requests_in_flight") == 1  # the scrape itself


def test_callers_cannot_grow_the_metrics_without_bound(stock):
    with wired(stock.hub) as (client, _):
        for number in range(MAX_CALLERS + 50):
            client.get("/v1/nothing", headers={"X-Device": f"device-{number}"})
        exposition = client.get("/metrics").text
    assert exposition.count("caller_requests_total{") == MAX_CALLERS + 1
    assert metric_value(exposition, "caller_requests_total", device="other") == 50


def test_one_log_line_for_each_request_without_its_query(rigs, stock):
    with rigs.gateway(stock.hub) as gateway:
        headers = {"X-Device": "box", "X-Agent": "pi"}
        response = gateway.http.get("/v1/semantic?q=xylophone&limit=2", headers=headers)
    (line,) = gateway.log_lines("request")
    expected = {
        "route": "/v1/semantic",
        "status": 200,
        "device": "box",
        "agent": "pi",
        "results": 2,
    }
    assert expected.items() <= line.items()
    assert line["request_id"] == response.headers["x-request-id"]
    assert "xylophone" not in gateway.output()


def test_a_hub_without_vector_search_gives_a_degraded_answer(stock):
    hit = {"drawer_id": stock.ids["redis"], "similarity": None, "distance": None}
    with wired(stock.hub) as (client, wire):
        wire.replies["mempalace_search"] = lambda: tool_text(
            {"results": [hit], "vector_disabled": True}
        )
        answer = client.get("/v1/semantic?q=redis").json()
        assert metric_value(client.get("/metrics").text, "degraded_answers_total") == 1
    assert (answer["status"], answer["results"][0]["score"]) == ("degraded", None)


def test_a_bug_is_a_stamped_500_that_gives_nothing_away(stock, monkeypatch, capsys):
    def broken(*_):
        raise ValueError("xylophone")

    monkeypatch.setattr("app.modes.pipeline.build_envelope", broken)
    with wired(stock.hub) as (client, _):
        response = client.get("/v1/wings")
    logged = capsys.readouterr().out
    assert (response.status_code, response.json()["code"]) == (500, "internal_error")
    assert "ValueError" in logged and "xylophone" not in logged + response.text
