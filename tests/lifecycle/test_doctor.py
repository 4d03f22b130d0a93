import shutil

from app.hub.discovery import MODEL_FILES, MODEL_FOLDER
from tests.support.commands import run
from tests.support.processes import TOKEN, Hub, free_port
from tests.support.wire import answering


def findings(done):
    """Subject by subject, the gravest line."""
    lines = [line.split(None, 2) for line in done.stdout.splitlines() if not line.startswith(" ")]
    gravity = ["ok", "warn", "FAIL"]
    found = {
        subject: (verdict, text)
        for verdict, subject, text in sorted(lines, key=lambda line: gravity.index(line[0]))
    }
    assert done.returncode == any(verdict == "FAIL" for verdict, _ in found.values()), done.stderr
    return found


def failures(done):
    return {
        subject: text for subject, (verdict, text) in findings(done).items() if verdict == "FAIL"
    }


def on_primary(hub, *options, **variables):
    return run(hub.home, "doctor", *options, env=hub.env, GATEWAY_TOKEN=TOKEN, **variables)


def from_devbox(folder, url, token=TOKEN):
    return run(folder, "doctor", "--url", url, MEMPALACE_GATEWAY_TOKEN=token)


def test_a_healthy_hub_and_what_its_modes_can_do(stock, extended):
    full = findings(on_primary(extended.hub, "--palace", extended.hub.palace))
    assert {verdict for verdict, _ in full.values()} == {"ok"}
    assert {"gateway", "core", "settings", "hub", "verbatim", "palace", "embedder"} < full.keys()
    plain = findings(on_primary(stock.hub, GATEWAY_HUB_URL=stock.hub.url))
    assert (plain["semantic"][0], plain["verbatim"][0]) == ("ok", "warn")


def test_settings_and_versions(stock, tmp_path):
    assert failures(run(tmp_path, "doctor")).keys() == {"settings"}
    pinned = on_primary(stock.hub, GATEWAY_HUB_URL=stock.hub.url, GATEWAY_HUB_VERSION="3.9.0")
    assert "GATEWAY_HUB_VERSION" in failures(pinned)["hub"]


def test_a_palace_that_is_missing_or_empty(tmp_path):
    hub = Hub(tmp_path, extended=True)
    assert "no palace" in failures(on_primary(hub, "--palace", hub.palace))["palace"]
    assert list(hub.palace.iterdir()) == []
    with hub:
        assert "a first drawer" in failures(on_primary(hub, GATEWAY_HUB_URL=hub.url))["hub"]
        assert not (hub.palace / "chroma.sqlite3").exists()
        hub.write("delete_drawer", drawer_id=hub.add("a", "b", "Soon gone."))
        assert "empty" in findings(on_primary(hub, GATEWAY_HUB_URL=hub.url))["palace"][1]


def test_a_missing_model_a_broken_one_and_a_graph_left_at_home(rigs, tmp_path):
    hub, _ = rigs.seeded_hub("extended", tmp_path)
    assert failures(on_primary(hub, "--palace", hub.palace)) == {}
    (tmp_path / ".cache").unlink()
    (tmp_path / MODEL_FOLDER).mkdir(parents=True)
    assert failures(on_primary(hub, "--palace", hub.palace)).keys() == {"embedder"}
    for name in MODEL_FILES:
        (tmp_path / MODEL_FOLDER / name).write_text("damaged")
    with hub:
        assert failures(on_primary(hub, GATEWAY_HUB_URL=hub.url)).keys() == {"embedder"}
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
