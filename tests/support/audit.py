"""Checks on all that a run of tests has left behind, made before the shared servers stop."""

import psutil

from tests.support import seed
from tests.support.processes import TOKEN
from tests.support.rigs import contents_of
from tests.support.seed_cache import SEEDS
from tests.support.tokens import DEVICE_SECRET, HUB_TOKEN, METRICS_TOKEN, PREVIOUS_TOKEN

SECRETS = [TOKEN, PREVIOUS_TOKEN, METRICS_TOKEN, DEVICE_SECRET, HUB_TOKEN]
# Words from the suite's queries and from its drawers.
PRIVATE_WORDS = ["redis", "ERR_QX", "pelican", "wombat", "handoff", "备份", "\\u5907"]


def audit(rigs, temporary_folder):
    # Every palace and every mined file is under one of these folders.
    never_shown = [*SECRETS, *map(str, (temporary_folder, SEEDS, SEEDS.resolve()))]
    assert found_in(all_responses(rigs), [*never_shown, seed.KEY_LINES[9]]) == []
    assert found_in(all_logs(rigs) + all_metrics(rigs), [*never_shown, *PRIVATE_WORDS]) == []
    assert found_in(all_metrics(rigs), ["billing"]) == []  # only the log names wings
    assert found_in(all_logs(rigs), ["internal_error", "Traceback"]) == []
    for rig in rigs.started.values():
        assert all(rig.contents_at_start.values())
        assert contents_of(rig.hub) == rig.contents_at_start
        assert socket_addresses(rig.hub) == socket_addresses(rig.gateway) == {"127.0.0.1"}


def all_responses(rigs):
    return "".join(text for _, text in rigs.responses)


def all_logs(rigs):
    return "".join(gateway.output() for gateway in rigs.gateways if gateway.process)


def all_metrics(rigs):
    return "".join(text for path, text in rigs.responses if path == "/metrics")


def found_in(text, unwanted):
    text = text.lower()
    return [item for item in unwanted if item.lower() in text]


def socket_addresses(server):
    sockets = psutil.Process(server.process.pid).net_connections()
    return {end.ip for socket in sockets for end in (socket.laddr, socket.raddr) if end}
