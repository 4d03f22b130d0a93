"""Real hubs and gateways, as processes on loopback. The benchmarks use these too."""

import itertools
import json
import os
import random
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
from prometheus_client.parser import text_string_to_metric_families

from app.demo.model import fetch_model
from app.demo.palace import private_environment
from app.launch.command import without_gateway_settings
from tests.support import forked
from tests.support.checks import skip_unless_in_ci

ROOT = Path(__file__).parents[2]
CACHE = ROOT / ".cache"
COMMAND = str(Path(sys.executable).with_name("mempalace-gateway"))
TOKEN = "shared-token-for-tests-0123456789abcdef"
AUTH = {"Authorization": f"Bearer {TOKEN}"}


def _own_ports():
    """This test worker's share of the ports below those that the system hands out.

    The system may give one port twice: to another worker before our server has taken it, or to a
    later server, which would then share the earlier one's log. The order is random so that two
    runs on one machine seldom meet.
    """
    worker = int(os.environ.get("PYTEST_XDIST_WORKER", "gw0").removeprefix("gw"))
    workers = int(os.environ.get("PYTEST_XDIST_WORKER_COUNT", "1"))
    ports = range(20_000 + worker, 32_000, workers)
    return itertools.cycle(random.Random().sample(ports, len(ports)))


_PORTS = _own_ports()


def free_port():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", port := next(_PORTS))):
            return port


def wait_until(condition, what, seconds=90):
    give_up_at = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > give_up_at:
            raise TimeoutError(f"gave up waiting for {what}")
        time.sleep(0.05)
    return result


def is_listening(port, host="127.0.0.1"):
    with socket.socket() as connection:
        return connection.connect_ex((host, port)) == 0


def make_home(home):
    """A home directory that has the embedding model, which is fetched once for all of them."""
    fetch_model(CACHE / "model")
    home.mkdir(parents=True, exist_ok=True)
    if not (home / ".cache").exists():
        (home / ".cache").symlink_to(CACHE / "model" / ".cache")
    return home


def old_python(version):
    """The interpreter that has this older core, or with "milvus" the newest and that backend."""
    folder = CACHE / "hubs" / version
    if not (folder / "ready").exists():
        skip_unless_in_ci(f"that core is not installed: run `make .cache/hubs/{version}/ready`")
    return str(folder / "bin" / "python")


def clean_environment():
    """Ours, less anything that would point a gateway or a client somewhere real."""
    inherited = without_gateway_settings(os.environ).items()
    return {
        name: value
        for name, value in inherited
        if not name.startswith(("MEMPAL", "XDG_", "GEMINI_", "OPENCODE_", "PI_"))
        and not name.startswith(("CLAUDE_", "CODEX_", "CURSOR_"))
        and not name.lower().endswith("_proxy")
    }


def _client(url, **options):
    # It is plain HTTP on loopback, so loading certificates would only take time.
    return httpx.Client(base_url=url, trust_env=False, verify=False, **options)


class Process:
    """A server that is up inside `with`, and whose output is kept in a file."""

    host = "127.0.0.1"

    def __init__(self, command, port, log, env=None, cwd=None):
        self.command, self.port, self.log = [str(part) for part in command], port, log
        self.env, self.cwd = env or clean_environment(), cwd or log.parent
        self.url = f"http://127.0.0.1:{port}"
        self.process = None

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()

    def start(self):
        self.log.touch()
        self.process = self._launch()
        try:
            wait_until(
                lambda: self.process.poll() is not None or is_listening(self.port, self.host),
                self.url,
            )
        except BaseException:
            self.stop()
            raise
        if self.process.poll() is not None:
            raise RuntimeError(f"{self.command} exited:\n{self.output()[-3000:]}")
        return self

    def _launch(self):
        with self.log.open("ab") as log:
            options = {"env": self.env, "cwd": self.cwd, "stdout": log, "stderr": log}
            if forked.can_fork(self.env) and (fork := self._as_a_fork()):
                return forked.Forked(*fork, **options)
            return subprocess.Popen(self.command, **options)

    def _as_a_fork(self):
        """The imports and the command that start it sooner, if it has such a way."""

    def stop(self):
        self.process.send_signal(signal.SIGCONT)
        self.process.terminate()
        try:
            return self.process.wait(40)
        except subprocess.TimeoutExpired:
            self.kill()
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()

    def output(self):
        return self.log.read_text(errors="replace")


class Hub(Process):
    """A stock hub, or with `extended` ours, for the palace in `home`.

    A stock hub has no patch of ours. An extended one that must embed just as the core does, and any
    hub that must be found by its command line, needs `may_fork` to be false.
    """

    @property
    def _imports(self):
        return forked.EXTENDED_CORE if self.extended else forked.STOCK_CORE

    def __init__(
        self, home, *, extended=False, python=None, options=(), env=None, port=None, may_fork=True
    ):
        self.home, self.palace, self.extended = make_home(home), home / "palace", extended
        self.palace.mkdir(exist_ok=True)
        self.python, port = python or sys.executable, port or free_port()
        if not extended:
            program = [self.python, "-m", "mempalace", "serve"]
        elif python:
            program = [python, "-m", "app.extension"]  # found in the working directory
        else:
            program = [COMMAND, "hub"]
        super().__init__(
            [*program, "--palace", self.palace, "--host", "127.0.0.1", "--port", port, *options],
            port,
            home / "hub.log",
            private_environment(home) | {"TZ": "UTC"} | (env or {}),
            ROOT if python and extended else home,
        )
        self.http = _client(self.url, timeout=120)
        self._plain_command = (
            may_fork and not options and not (python and extended) and list(self.command)
        )

    def _as_a_fork(self):
        """Both commands only check their options, and then become one of these programs."""
        if self.command != self._plain_command:
            return None
        module = (
            ["app.extension"] if self.extended else ["mempalace.mcp_server", "--transport=http"]
        )
        options = self.command[self.command.index("--palace") :]
        return self._imports, [self.python, "-m", *module, *options]

    def request(self, method, **params):
        message = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        return self.http.post("/mcp", json=message).json()["result"]

    def call(self, tool, **arguments):
        result = self.request("tools/call", name=f"mempalace_{tool}", arguments=arguments)
        return json.loads(result["content"][0]["text"])

    def write(self, tool, **arguments):
        result = self.call(tool, **arguments)
        assert result.get("success"), result
        return result

    def add(self, wing, room, content, **more):
        return self.write("add_drawer", wing=wing, room=room, content=content, **more)["drawer_id"]

    def run_core(self, *arguments, check=True):
        """One of the core's own commands, on this palace."""
        return self.run_python("-m", "mempalace", "--palace", self.palace, *arguments, check=check)

    def run_python(self, *arguments, input=None, check=True):
        """A module or a script, with this hub's core and environment, and the quicker model."""
        options = {"env": self.env, "cwd": self.home, "input": input}
        done = forked.run(forked.QUICK_CORE, [self.python, *arguments], **options)
        assert not (check and done.returncode), done.stdout + done.stderr
        return done


class FillingHub(Hub):
    """Writes a fixture's palace. It has the quicker model, so it must not stand for a stock hub."""

    _imports = forked.QUICK_CORE


@contextmanager
def filled_by(fill, home, *, extended, python=None):
    """A running hub. `fill` writes to an extended one as it runs, and before a stock one starts."""
    if not extended:
        with FillingHub(home, python=python) as filling:
            fill(filling)
    with Hub(home, extended=extended, python=python) as hub:
        if extended:
            fill(hub)
        yield hub


class Gateway(Process):
    may_fork = True  # set it to false on a gateway whose memory is to be measured

    def __init__(self, folder, hub=None, *, options=(), env=None, hooks=(), **settings):
        port = free_port()
        settings = {"token": TOKEN, "timezone": "UTC", "primary_name": "synlig"} | settings
        if hub:
            settings["hub_url"] = hub.url
        variables = {f"GATEWAY_{name.upper()}": str(value) for name, value in settings.items()}
        super().__init__(
            [COMMAND, "serve", "--port", port, *options],
            port,
            folder / f"gateway-{port}.log",
            (env or clean_environment()) | variables,
        )
        self.hub = hub
        self.http = _client(
            self.url, headers=AUTH, timeout=60, event_hooks={"response": list(hooks)}
        )

    def _as_a_fork(self):
        if self.may_fork and self.command[0] == COMMAND:
            return forked.GATEWAY, [sys.executable, *self.command]
        return None

    def get(self, mode, **parameters):
        return self.http.get(f"/v1/{mode}", params=parameters)

    def ask(self, mode, **parameters):
        """The envelope of an answer that must succeed."""
        response = self.http.post(f"/v1/{mode}", json=parameters)
        assert response.status_code == 200, response.text
        return response.json()

    def with_its_index(self):
        """Waits until the hub is not building one."""

        def is_settled():
            status = self.ask("status", on_error="skip")["results"]
            return status and status[0]["hub"]["index"] != "building"

        wait_until(is_settled, "the index", seconds=300)
        return self

    def pages(self, mode, **parameters):
        yield (page := self.ask(mode, **parameters))
        while page["next_cursor"]:
            yield (page := self.ask(mode, **parameters, cursor=page["next_cursor"]))

    def every(self, mode, **parameters):
        return [result for page in self.pages(mode, **parameters) for result in page["results"]]

    def metric(self, name, **labels):
        return metric_value(self.http.get("/metrics").text, name, **labels)

    def log_lines(self, event=None):
        lines = map(json.loads, self.output().splitlines())
        return [line for line in lines if event in (None, line["event"])]

    def log_line_of(self, response):
        """It is written after the response is sent, so this waits for it."""
        request_id = response.headers["x-request-id"]

        def lines():
            return [line for line in self.log_lines("request") if line["request_id"] == request_id]

        (line,) = wait_until(lines, "the request's log line")
        return line


def metric_value(exposition, name, **labels):
    """The sum over the series that have these labels."""
    return sum(
        sample.value
        for family in text_string_to_metric_families(exposition)
        for sample in family.samples
        if sample.name.removeprefix("mempalace_gateway_") == name
        and labels.items() <= sample.labels.items()
    )
