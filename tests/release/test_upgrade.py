"""An upgrade after which only the gateway or only the hub has been restarted."""

import pytest

from tests.lifecycle.test_doctor import findings, from_devbox, on_primary
from tests.support import seed
from tests.support.checks import texts
from tests.support.processes import wait_until
from tests.support.release import released_gateway, released_hub

QUESTIONS = {
    "semantic": ({"query": "why did we drop redis", "limit": 1}, seed.REDIS_NOTE),
    "verbatim": ({"query": "ERR_QX_4417"}, seed.ERROR_NOTE),
    "drawers": ({"wing": "billing", "room": "decisions"}, seed.REDIS_NOTE),
    "diary": ({"agent_name": "pi"}, seed.REPLAYED_ENTRY),
    "wake-up": ({"wing": "busy"}, seed.DECISIONS[0]),
    "entity": ({"entity": "svc"}, "deprecated"),
    "temporal": ({"since": "2020-01-05", "before": "2020-01-06"}, "person 4"),
    "wings": ({}, "billing"),
}


def assert_every_mode_answers(gateway):
    for mode, (arguments, expected) in QUESTIONS.items():
        assert expected in str(gateway.ask(mode, **arguments)["results"]), mode


def status_of(gateway):
    return gateway.ask("status")["results"][0]


@pytest.fixture
def hubs(rigs, tmp_path):
    """The release's hub and today's, for one palace and one port."""
    todays, _ = rigs.seeded_hub("extended", tmp_path)
    return released_hub(tmp_path, port=todays.port), todays


@pytest.mark.slow
def test_todays_gateway_names_a_released_hub_and_follows_each_swap(rigs, hubs, tmp_path):
    released, todays = hubs
    with rigs.gateway(todays) as gateway:
        with todays:
            assert status_of(gateway)["hub"]["extension"]
        with released:
            assert_every_mode_answers(gateway)
            status = status_of(gateway)
            (problem,) = status["hub"]["problems"]
            assert "protocol 1" in problem and "restart the hub" in problem
            assert status["modes"]["verbatim"]["support"] == "partial"
            on_either_side = (
                on_primary(todays, "--palace", todays.palace),
                from_devbox(tmp_path, gateway.url),
            )
            for done in on_either_side:
                assert findings(done)["hub"] == ("warn", problem)
                assert done.returncode == 0 and "To lift these limits" not in done.stdout
        with todays:
            assert_every_mode_answers(gateway)
            wait_until(lambda: not status_of(gateway)["hub"]["problems"], "the upgrade", 15)
            assert gateway.ask("verbatim", query="ERR_QX_4417")["complete"]


@pytest.mark.slow
def test_a_released_gateway_goes_on_when_its_hub_is_upgraded(hubs, tmp_path):
    released, todays = hubs
    with released_gateway(tmp_path, released) as gateway:
        with released:
            assert status_of(gateway)["hub"]["extension"]
        with todays:
            assert_every_mode_answers(gateway)
            assert status_of(gateway)["modes"]["verbatim"]["support"] == "partial"
            verdict, text = findings(from_devbox(tmp_path, gateway.url))["gateway"]
            assert verdict == "warn" and "restart it" in text
            todays.add("billing", "notes", "Written after the upgrade, by a quokka.")
            assert "quokka" in texts(gateway.ask("semantic", query="quokka"))[0]
