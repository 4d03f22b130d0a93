"""Finding, starting, supervising and stopping a hub."""

import re
import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import psutil
import pytest

from app.extension.preflight import wrong_user
from app.hub import supervisor
from app.models.errors import SetupError
from app.modes.catalog import MODES
from tests.support import seed
from tests.support.checks import program, texts
from tests.support.commands import assert_refused, run
from tests.support.processes import CACHE, TOKEN, Hub, free_port, is_listening, wait_until


@pytest.fixture
def idle(rigs, tmp_path):
    """A palace whose hub is not running."""
    return rigs.seeded_hub("extended", tmp_path)[0]


def own_hub(gateway):
    return psutil.Process(gateway.log_lines("hub_started")[-1]["pid"])


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def serve(hub, *options, **variables):
    return run(
        hub.home,
        "serve",
        "--port",
        free_port(),
        *options,
        env=hub.env,
        GATEWAY_TOKEN=TOKEN,
        **variables,
    )


def test_a_named_palace_gets_a_hub_that_is_restarted_and_stopped(rigs, idle):
    (idle.home / "app").mkdir()  # a project of the user's, which must not shadow ours
    (idle.home / "app" / "__init__.py").write_text("raise SystemExit('shadowed')")
    gateway = rigs.gateway(options=["--palace", idle.palace], env=idle.env)
    gateway.cwd = idle.home
    with gateway:
        assert gateway.ask("verbatim", query="ERR_QX_4417")["complete"]
        first = own_hub(gateway)
        assert [name for name in first.environ() if name.startswith("GATEWAY_")] == []

        first.kill()
        wait_until(lambda: gateway.get("semantic", q="redis").is_success, "the restart")
        second = own_hub(gateway)
        assert second.pid != first.pid
    assert is_gone(second)
    assert gateway.process.returncode == 0


def test_from_start_to_stop_gateway_and_hub_address_nothing_but_loopback(rigs, idle):
    gateway, trace = rigs.gateway(palace=idle.palace, env=idle.env), idle.home / "trace"
    following = ["--daemonize", "--follow-forks", "--seccomp-bpf", "--trace=bind,connect"]
    gateway.command[:0] = [program("strace"), *following, f"--output={trace}"]
    with gateway:
        for mode in MODES.values():
            assert not gateway.get(mode.name, **mode.example).is_server_error
    addresses = re.findall(r'inet_(?:addr|pton)\(.*?"(.*?)"', trace.read_text())
    assert len(addresses) > len(MODES) and set(addresses) <= {"127.0.0.1", "::1"}


def test_our_hub_turns_the_embedders_telemetry_off(tmp_path):
    (tmp_path / ".cache").mkdir()
    (tmp_path / ".cache/chroma").symlink_to(CACHE / "model/.cache/chroma")
    hub = Hub(tmp_path, extended=True)
    # ONNX Runtime keeps quiet by itself where it sees a CI system's variables.
    hub.env = {name: hub.env[name] for name in ("HOME", "PATH")}
    with hub:
        hub.add("a", "b", "Something to embed.")
    # Its uploader would have left a device id and a queue here.
    assert [folder.name for folder in (tmp_path / ".cache").iterdir()] == ["chroma"]


def test_no_hub_outlives_a_gateway_that_is_killed(rigs, idle):
    with rigs.gateway(palace=idle.palace, env=idle.env) as gateway:
        hub = own_hub(gateway)
        gateway.kill()
        wait_until(lambda: is_gone(hub), "the hub to follow", seconds=20)
    assert list(idle.home.glob(".mempalace/server/*/serverinfo.json")) == []


def test_a_hub_that_keeps_crashing_is_retried_with_back_off(rigs, idle):
    with rigs.gateway(palace=idle.palace, env=idle.env) as gateway:
        away = idle.palace.rename(idle.home / "away")
        own_hub(gateway).kill()
        wait_until(lambda: len(gateway.log_lines("hub_exited")) == 3, "three crashes")
        wait_until(lambda: gateway.http.get("/readyz").status_code == 503, "not ready", 10)
        assert not idle.palace.exists()
        away.rename(idle.palace)
        wait_until(lambda: gateway.http.get("/readyz").is_success, "recovery")
    assert [line["restart_in_s"] for line in gateway.log_lines("hub_exited")][:3] == [0.5, 1, 2]


def test_a_registered_hub_is_reused_followed_and_left_running(rigs, idle):
    default = {"MEMPALACE_PALACE_PATH": str(idle.palace)}
    with idle, rigs.gateway(env=idle.env | default) as gateway:
        assert texts(gateway.ask("semantic", q="redis", limit=1)) == [seed.REDIS_NOTE]
        idle.stop()
        with Hub(idle.home) as elsewhere:
            wait_until(lambda: gateway.get("wings").is_success, "the hub on its new port")
            gateway.stop()
            assert elsewhere.call("list_wings")["wings"]
    assert gateway.log_lines("hub_started") == []


def test_sigterm_lets_a_request_in_flight_finish(rigs, idle):
    with idle, rigs.gateway(idle) as gateway, ThreadPoolExecutor(1) as pool:
        gateway.ask("wings")
        idle.process.send_signal(signal.SIGSTOP)
        answer = pool.submit(gateway.ask, "semantic", q="redis", limit=1)
        wait_until(lambda: gateway.metric("requests_in_flight") == 2, "the request to arrive")
        gateway.process.terminate()
        wait_until(lambda: not is_listening(gateway.port), "the port to close")
        idle.process.send_signal(signal.SIGCONT)
        assert texts(answer.result()) == [seed.REDIS_NOTE]
        assert gateway.process.wait(20) == 0


def test_what_is_missing_is_named_with_its_remedy(tmp_path):
    hub = Hub(tmp_path)
    assert_refused(run(tmp_path, "serve"), "GATEWAY_TOKEN is not set")
    assert_refused(serve(hub), "--palace", "GATEWAY_HUB_URL")
    for nothing in (hub.palace, tmp_path / "typo"):
        assert_refused(serve(hub, "--palace", nothing), "no palace", "mempalace mine")
    assert_refused(run(tmp_path, "hub", "--palace", "typo", env=hub.env), "not a directory")
    assert_refused(run(tmp_path, "hub", "--palace", hub.home, env=hub.env), "no palace")
    assert list(hub.palace.iterdir()) == [] and not (tmp_path / "typo").exists()


def test_a_missing_core_is_named_with_its_remedy(monkeypatch):
    monkeypatch.setitem(sys.modules, "mempalace", None)
    with pytest.raises(SetupError, match="`hub` extra"):
        supervisor.require_core()


def test_a_port_in_use_is_named_before_a_hub_is_started(idle, stock):
    done = serve(idle, "--palace", idle.palace, "--port", stock.gateway.port)
    assert_refused(done, "--port")
    assert "hub_started" not in done.stderr


def test_a_second_hub_is_refused_whatever_its_home(idle, tmp_path_factory):
    other_home = idle.env | {"HOME": str(tmp_path_factory.mktemp("home"))}
    with idle:
        done = run(idle.home, "hub", "--palace", idle.palace, "--port", free_port(), env=other_home)
    assert_refused(done, "already has a hub")


def test_a_writer_that_is_not_registered_is_named_and_not_fought(rigs, tmp_path):
    idle, _ = rigs.seeded_hub("3.11.0", tmp_path)
    with idle:
        next(idle.home.glob(".mempalace/server/*/serverinfo.json")).unlink()
        done = serve(idle, "--palace", idle.palace)
        assert_refused(done, "The hub did not start", str(idle.process.pid))
    assert str(idle.palace) not in done.stderr


def test_facts_left_in_the_home_directory_stop_a_hub(idle):
    (idle.home / ".mempalace").mkdir()
    for file in idle.palace.glob("knowledge_graph.sqlite3*"):
        shutil.move(file, idle.home / ".mempalace")
    assert_refused(serve(idle, "--palace", idle.palace), "knowledge graph is empty", "mv ")
    assert_refused(run(idle.home, "hub", "--palace", idle.palace, env=idle.env), "mv ")


def test_another_user_or_another_home_stops_a_hub(tmp_path, monkeypatch):
    palace, real_home, uid = tmp_path / "palace", tmp_path / "real", tmp_path.stat().st_uid
    palace.mkdir()
    monkeypatch.setattr("pwd.getpwall", lambda: [SimpleNamespace(pw_uid=uid, pw_dir=real_home)])
    assert wrong_user(palace) is None
    with Hub(real_home, options=["--palace", palace]):
        assert f"Set HOME to {real_home}" in wrong_user(palace)
    monkeypatch.setattr("os.geteuid", lambda: uid + 1)
    assert "as the palace's owner" in wrong_user(palace)
