"""Reads beside a mine that is held in the middle of a file, where the core has its lock."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

import pytest

from tests.support import seed
from tests.support.checks import assert_problem, codes, texts, thorough
from tests.support.embedder import embedding_endpoint
from tests.support.processes import Hub, wait_until
from tests.support.seed_cache import python_with

NOTE = "The quokka enclosure is cleaned on Fridays."


def _transcript(hub, turns):
    (folder := hub.home / "chats").mkdir()
    exchanges = (
        f"> Question {n} on the narwhal?\n{seed.prose(600, f'tusk {n}')}\n\n" for n in range(turns)
    )
    (folder / "chat.txt").write_text("".join(exchanges))
    return str(folder)


def _write_notes(hub):
    hub.write("kg_add", subject="quokka", predicate="eats", object="leaves")
    hub.write("diary_write", agent_name="pi", entry="Fed the quokka.")
    return hub.add("zoo", "notes", NOTE)


@contextmanager
def mining(rigs, home, version, *, extended):
    with embedding_endpoint() as embedder, ThreadPoolExecutor(1) as pool:
        hub = Hub(home, extended=extended, python=python_with(version), env=embedder.env)
        with hub, ExitStack() as stack:
            drawer_id = _write_notes(hub)
            gateway = rigs.gateway(hub, query_timeout_s=10 if extended else 3)
            stack.enter_context(gateway).with_its_index()
            with embedder.holding("narwhal"):
                source = _transcript(hub, turns=4)
                mine = pool.submit(hub.write, "mine", source=source, mode="convos", wing="chats")
                assert embedder.is_holding.wait(60)
                yield gateway, drawer_id
            mine.result()
            assert gateway.ask("semantic", query="narwhal", wing="chats")["results"]
            wait_until(lambda: not gateway.ask("status")["results"][0]["hub"]["busy"], "the end")
            assert gateway.log_lines("hub_down") == []


@pytest.mark.parametrize("version", ["3.11.0", "3.9.0"])
def test_with_the_extension_nothing_waits(rigs, tmp_path, version):
    with mining(rigs, tmp_path, version, extended=True) as (gateway, drawer_id):
        for mode, asked in {
            "semantic": {"query": "when is the enclosure cleaned", "wing": "zoo"},
            "verbatim": {"query": "enclosure"},
            "recall": {"ref": drawer_id},
            "source": {"ref": drawer_id},
            "drawers": {"wing": "zoo"},
            "wake-up": {"wing": "zoo", "query": "quokka"},
        }.items():
            answer = gateway.ask(mode, **asked)
            assert (texts(answer), answer["complete"]) == ([NOTE], True), mode
        assert texts(gateway.ask("diary", agent_name="pi")) == ["Fed the quokka."]
        assert gateway.ask("entity", entity="quokka")["results"]
        assert gateway.ask("wings")["results"] and gateway.ask("tunnels")["complete"]
        hub = gateway.ask("status")["results"][0]["hub"]
        assert (hub["healthy"], hub["busy"], hub["index"]) == (True, True, "ready")
        assert gateway.http.get("/readyz").is_success


@pytest.mark.parametrize("version", ["3.11.0", thorough("3.9.0")])
def test_on_a_stock_hub_what_needs_the_lock_says_that_a_write_is_running(rigs, tmp_path, version):
    with mining(rigs, tmp_path, version, extended=False) as (gateway, drawer_id):
        assert_problem(gateway.get("recall", ref=drawer_id), 504, "hub_timeout", "hub_busy")
        assert gateway.ask("entity", entity="quokka")["results"]
        assert gateway.http.get("/readyz").is_success
        assert gateway.ask("status")["results"][0]["hub"]["busy"]
        skipped = gateway.ask("semantic", query="quokka", on_error="skip")
        assert codes(skipped) == ["hub_timeout"] and "hub_busy" in skipped["notices"][0]["message"]


@pytest.mark.parametrize("extended", [True, thorough(False)], ids=["extended", "stock"])
def test_the_oldest_core_which_has_one_lock_for_everything(rigs, tmp_path, extended):
    """It cannot use an endpoint, so this is a mine that takes its real time."""
    hub = Hub(tmp_path, extended=extended, python=python_with("3.6.0"), may_fork=False)
    with (
        hub,
        rigs.gateway(hub, query_timeout_s=4 if extended else 2) as gateway,
        ThreadPoolExecutor(1) as pool,
    ):
        drawer_id = _write_notes(hub)
        # A stock hub must stay busy for longer than the time limit.
        source = _transcript(hub, turns=80 if extended else 230)
        mine = pool.submit(hub.write, "mine", source=source, mode="convos")
        wait_until(lambda: gateway.ask("status")["results"][0]["hub"]["busy"], "the mine")
        response = gateway.get("recall", ref=drawer_id)
        assert gateway.http.get("/readyz").is_success and not mine.done()
        mine.result()
    if extended:
        assert texts(response.json()) == [NOTE]
    else:
        assert_problem(response, 504, "hub_timeout", "hub_busy")
