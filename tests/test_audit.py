"""What the whole suite has left behind. Collected last, and meaningful alone too."""

import psutil
import pytest

from app.modes.catalog import MODES
from tests.support import seed
from tests.support.processes import TOKEN
from tests.support.rigs import contents_of
from tests.support.seed_cache import SEEDS
from tests.support.tokens import DEVICE_SECRET, HUB_TOKEN, METRICS_TOKEN, PREVIOUS_TOKEN

SECRETS = [TOKEN, PREVIOUS_TOKEN, METRICS_TOKEN, DEVICE_SECRET, HUB_TOKEN]
# Words from the suite's queries and from its drawers.
PRIVATE_WORDS = ["redis", "ERR_QX", "pelican", "wombat", "handoff", "备份", "\\u5907", "billing"]


HALVES = [pytest.param(h, marks=pytest.mark.xdist_group(h)) for h in ("answers", "running")]


@pytest.fixture(scope="module", autouse=True, params=HALVES)
def some_traffic(stock, extended):
    for rig in (stock, extended):
        for mode in MODES.values():
            rig.gateway.ask(
                mode.name, **(mode.example if mode.name != "recall" else {"ref": rig.ids["redis"]})
            )
        rig.gateway.http.get("/metrics")


@pytest.fixture
def never_anywhere(tmp_path_factory):
    """The secrets, and the folders that hold every palace and every mined file."""
    seeds = {str(SEEDS), str(SEEDS.resolve())}
    return [*SECRETS, str(tmp_path_factory.getbasetemp()), *seeds]


def found_in(text, unwanted):
    return [item for item in unwanted if item.lower() in text.lower()]


def test_no_response_holds_a_token_or_a_palaces_path(rigs, never_anywhere):
    responses = "".join(text for _, text in rigs.responses)
    assert seed.REDIS_NOTE in responses
    assert found_in(responses, [*never_anywhere, seed.KEY_LINES[9]]) == []


def test_no_log_or_metric_holds_a_token_a_path_a_query_or_a_drawer(rigs, never_anywhere):
    logs = "".join(gateway.output() for gateway in rigs.gateways if gateway.process)
    metrics = "".join(text for path, text in rigs.responses if path == "/metrics")
    assert '"request"' in logs and "requests_total" in metrics
    assert found_in(logs + metrics, [*never_anywhere, *PRIVATE_WORDS]) == []
    assert found_in(logs, ["internal_error", "Traceback"]) == []


def test_drawers_facts_and_tunnels_are_what_they_were(rigs):
    for rig in rigs.started.values():
        assert all(rig.contents_at_start.values())
        assert contents_of(rig.hub) == rig.contents_at_start


def test_gateways_and_hubs_have_sockets_on_loopback_only(rigs):
    servers = [server for rig in rigs.started.values() for server in (rig.hub, rig.gateway)]
    sockets = [
        c for server in servers for c in psutil.Process(server.process.pid).net_connections()
    ]
    assert {end.ip for c in sockets for end in (c.laddr, c.raddr) if end} == {"127.0.0.1"}
