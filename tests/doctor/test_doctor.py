import json
import shutil
from types import SimpleNamespace

import pytest

from app.doctor.answers import examine_answers
from app.doctor.file_checks import examine_files
from app.doctor.report import Report
from app.extension.preflight import facts_in
from app.launch.discovery import MODEL_FILES, MODEL_FOLDER
from app.rules.places import GRAPH_FILE
from app.web.tokens import new_device_token
from tests.support.commands import checked, run
from tests.support.doctor import failures, findings, from_devbox, on_primary
from tests.support.processes import Hub, free_port, old_python
from tests.support.tokens import DEVICE_SECRET
from tests.support.wire import answering, tool_call

pytestmark = pytest.mark.slow


def test_a_healthy_hub_and_what_its_modes_can_do(stock, extended):
    full = findings(on_primary(extended.hub, "--palace", extended.hub.palace))
    assert {verdict for verdict, _ in full.values()} == {"ok"}
    assert {"gateway", "core", "settings", "hub", "verbatim", "palace", "embedder"} < full.keys()
    plain = findings(on_primary(stock.hub, GATEWAY_HUB_URL=stock.hub.url))
    assert (plain["recall"][0], plain["verbatim"][0]) == ("ok", "warn")


def test_settings_and_versions(stock, tmp_path):
    assert failures(run(tmp_path, "doctor")).keys() == {"settings"}
    pinned = on_primary(stock.hub, GATEWAY_HUB_URL=stock.hub.url, GATEWAY_HUB_VERSION="3.9.0")
    assert "GATEWAY_HUB_VERSION" in failures(pinned)["hub"]


@pytest.mark.thorough
def test_a_palace_that_is_missing_or_empty(tmp_path):
    hub = Hub(tmp_path, extended=True)
    assert "no palace" in failures(on_primary(hub, "--palace", hub.palace))["palace"]
    assert list(hub.palace.iterdir()) == []
    with hub:
        assert "a first drawer" in failures(on_primary(hub, GATEWAY_HUB_URL=hub.url))["hub"]
        assert not (hub.palace / "chroma.sqlite3").exists()
        hub.write("delete_drawer", drawer_id=hub.add("a", "b", "Soon gone."))
        assert "empty" in findings(on_primary(hub, GATEWAY_HUB_URL=hub.url))["palace"][1]


@pytest.mark.thorough
def test_a_missing_model_a_broken_one_and_a_graph_left_at_home(rigs, tmp_path):
    hub, _ = rigs.seeded_hub("extended", tmp_path, may_fork=False)
    assert failures(on_primary(hub, "--palace", hub.palace)) == {}
    (tmp_path / ".cache").unlink()
    (tmp_path / MODEL_FOLDER).mkdir(parents=True)
    assert failures(on_primary(hub, "--palace", hub.palace)).keys() == {"embedder"}
    for name in MODEL_FILES:
        (tmp_path / MODEL_FOLDER / name).write_text("damaged")
    with hub:
        failed = failures(on_primary(hub, GATEWAY_HUB_URL=hub.url))
        assert failed.keys() == {"hub", "embedder"} and "embed" in failed["hub"]
    for file in hub.palace.glob("knowledge_graph.sqlite3*"):
        shutil.move(file, tmp_path / ".mempalace")
    assert "graph" in failures(on_primary(hub, "--palace", hub.palace))


def test_from_a_devbox_each_fault_is_told_apart(rigs, extended, tmp_path):
    url = extended.gateway.url
    assert failures(from_devbox(tmp_path, f"{url}/mcp")) == {}
    assert failures(from_devbox(tmp_path, url, "wrong")).keys() == {"token"}
    assert failures(from_devbox(tmp_path, f"http://127.0.0.1:{free_port()}")).keys() == {"proxy"}
    with rigs.gateway(
        allowed_hosts="localhost", hub_url=f"http://127.0.0.1:{free_port()}"
    ) as lonely:
        assert failures(from_devbox(tmp_path, lonely.url)).keys() == {"host"}
        assert failures(from_devbox(tmp_path, f"http://localhost:{lonely.port}")).keys() == {"hub"}
    with answering(302, Location="/auth/resource/7?redirect=x") as pangolin:
        assert "turn SSO off" in failures(from_devbox(tmp_path, pangolin))["proxy"]


@pytest.mark.thorough
def test_a_fact_that_an_agents_own_server_left_at_home(rigs, tmp_path):
    hub, _ = rigs.seeded_hub("3.6.0", tmp_path, may_fork=False)
    hub.env["MEMPALACE_PALACE_PATH"] = str(hub.palace)
    fact = {"subject": "Kim Lee", "predicate": "owns", "object": "billing"}
    request = json.dumps(tool_call("mempalace_kg_add", **fact))
    agents_server = old_python("3.6.0"), "-m", "mempalace.mcp_server"
    checked(*agents_server, input=request, env=hub.env)
    with hub:
        done = on_primary(hub)
        assert "--palace" in failures(done)["graph"] and "kim_lee owns billing" in done.stdout
        hub.write("kg_add", subject="kim_lee", predicate="owns", object="billing")
        assert failures(on_primary(hub)) == {}
    later = json.dumps(tool_call("mempalace_kg_add", **fact | {"object": "payroll"}))
    checked(*agents_server, "--palace", hub.palace, input=later, env=hub.env)
    assert ("kim_lee", "owns", "payroll") in facts_in(hub.palace / GRAPH_FILE)


@pytest.mark.thorough
def test_a_damaged_graph_is_named_and_the_remedy_works(rigs, tmp_path):
    hub, _ = rigs.seeded_hub("extended", tmp_path / "my home")
    for file in hub.palace.glob("knowledge_graph.sqlite3*"):
        file.write_text("damaged" * 1000)
    done = on_primary(hub, "--palace", hub.palace)
    assert "damaged (file is not a database)" in failures(done)["graph"] and not done.stderr
    with hub:
        done = on_primary(hub, "--palace", hub.palace)
        assert failures(done).keys() == {"graph", "hub"} and not done.stderr
        assert findings(done)["embedder"][0] == "ok"
    checked("sh", "-ec", next(line for line in done.stdout.splitlines() if " mv " in line))
    with hub:
        hub.write("kg_add", subject="a", predicate="b", object="c")
        assert failures(on_primary(hub, "--palace", hub.palace)) == {}


def test_a_full_disk_is_named(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=4096))
    examine_files(tmp_path, Report())
    assert capsys.readouterr().out.startswith("FAIL  disk       The palace's disk is full")


@pytest.mark.parametrize(
    ("hub", "line"),
    [
        ({"problems": ["Restart the hub."], "healthy": True}, "warn  hub        Restart the hub."),
        ({"problems": ["Free some space."], "healthy": False}, "FAIL  hub        Free some space."),
        ({"busy": True}, "warn  hub        A write is running"),
        ({"index": "building"}, "warn  index      It is being built"),
    ],
)
def test_what_a_status_says_of_the_hub_is_shown(extended, capsys, hub, line):
    (status,) = extended.gateway.ask("status")["results"]
    status["hub"] |= hub
    examine_answers(lambda mode, given: extended.gateway.ask(mode, **given), status, Report())
    assert line in capsys.readouterr().out


def test_a_callers_limits_are_shown(rigs, extended, tmp_path):
    token, _ = new_device_token(DEVICE_SECRET, "box", "pi", 1, ["bill*", "shared"])
    with rigs.gateway(
        extended.hub, device_token_secret=DEVICE_SECRET, private_wings="vault"
    ) as gateway:
        limited = findings(from_devbox(tmp_path, gateway.url, token, MEMPALACE_WINGS="billing"))
        shared = findings(from_devbox(tmp_path, gateway.url))
    assert limited["access"][1] == (
        "the token reads only bill*, shared; X-Wings narrows requests to billing; "
        "facts with no known source are hidden"
    )
    assert limited["palace"][1].startswith("1 wing, ")
    assert shared["access"][1].startswith("every wing but the private ones")
