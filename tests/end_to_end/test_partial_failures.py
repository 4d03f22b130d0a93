"""One part of the hub fails, and the rest goes on."""

import pytest

from tests.support.checks import assert_problem, codes, ids, texts
from tests.support.embedder import embedding_endpoint
from tests.support.processes import Hub
from tests.support.rows import file_rows, row

NOTE = "The quokka enclosure is cleaned on Fridays."


@pytest.fixture(scope="module")
def embedder():
    with embedding_endpoint() as embedder:
        yield embedder


@pytest.fixture(scope="module")
def idle_hub(tmp_path_factory, embedder):
    hub = Hub(tmp_path_factory.mktemp("failing"), env=embedder.env)
    file_rows(hub, [row(NOTE, "zoo"), row("A quokka was seen.", "zoo")])
    return hub


def status_of(gateway):
    return gateway.ask("status")["results"][0]


def test_a_slow_or_dead_embedder_costs_only_meaning(rigs, idle_hub, embedder):
    hub = Hub(idle_hub.home, extended=True, env=idle_hub.env)
    with rigs.gateway(hub, query_timeout_s=4) as gateway, embedder.holding(" "), hub:
        slow = gateway.with_its_index().ask("semantic", query="the enclosure")
        assert texts(gateway.ask("verbatim", query="enclosure")) == [NOTE]
        embedder.is_down = True
        dead, status = gateway.ask("semantic", query="enclosure"), status_of(gateway)
        embedder.is_down = False
    for answer in (slow, dead):
        assert (answer["status"], codes(answer)) == ("degraded", ["embedder_unavailable"])
        assert texts(answer)[0] == NOTE and answer["results"][0]["score"] is None
    assert not status["hub"]["healthy"] and "embedder" in status["hub"]["problems"][0]
    partial = [name for name, mode in status["modes"].items() if mode["support"] != "full"]
    assert partial == ["semantic"]


def test_a_stock_hubs_dead_embedder_is_named(rigs, idle_hub, embedder):
    with idle_hub, rigs.gateway(idle_hub) as gateway:
        embedder.is_down = True
        response, status = gateway.get("semantic", query="enclosure"), status_of(gateway)
        embedder.is_down = False
        assert_problem(response, 502, "hub_error", "embedder")
        assert not status["hub"]["healthy"] and len(gateway.ask("drawers")["results"]) == 2


@pytest.mark.parametrize("extended", [True, False], ids=["extended", "stock"])
def test_a_damaged_graph_costs_only_facts(rigs, idle_hub, extended):
    graph = idle_hub.palace / "knowledge_graph.sqlite3"
    for file in idle_hub.palace.glob(f"{graph.name}*"):
        file.unlink()
    graph.write_bytes(b"This is not a database. " * 400)
    hub = Hub(idle_hub.home, extended=extended, env=idle_hub.env)
    with hub, rigs.gateway(hub) as gateway:
        assert_problem(gateway.get("entity", entity="a"), 502, "hub_error", "graph's file")
        assert texts(gateway.ask("semantic", query="enclosure", limit=1)) == [NOTE]
        status = status_of(gateway)
    graph.unlink()
    assert "graph's file" in status["hub"]["problems"][0] and not status["hub"]["healthy"]


def test_without_the_index_the_core_ranks_and_the_answer_says_why(rigs, idle_hub):
    hub = Hub(idle_hub.home, extended=True, env=idle_hub.env, options=["--index-memory-mb", "0"])
    with hub, rigs.gateway(hub) as gateway:
        answer = gateway.ask("semantic", query="enclosure", limit=1)
        assert (texts(answer), codes(answer)) == ([NOTE], ["hub_ranking"])
        assert "--index-memory-mb" in answer["notices"][0]["message"]
        assert status_of(gateway)["hub"]["index"] == "off"
        assert gateway.ask("verbatim", query="enclosure")["complete"]


def test_a_cursor_is_refused_by_a_hub_that_would_skip_results(rigs, idle_hub):
    extended = Hub(idle_hub.home, extended=True, env=idle_hub.env, port=idle_hub.port)
    with rigs.gateway(idle_hub) as gateway:
        with extended:
            first = gateway.ask("verbatim", query="quokka", limit=1)
        with idle_hub:
            response = gateway.get("verbatim", query="quokka", limit=1, cursor=first["next_cursor"])
    assert ids(first) == ["row_1"]
    assert_problem(response, 422, "invalid_request", "cursor")
