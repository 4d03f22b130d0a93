"""A hub of our own: started on loopback, restarted when it dies, and stopped with us."""

import os
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import structlog

from app.hub.endpoint import Endpoint
from app.launch.command import hub_command, require_core, require_no_hub, without_gateway_settings
from app.launch.discovery import find_hub, is_listening
from app.launch.hub_log import HubLog
from app.models.errors import SetupError
from app.rules.places import HUB_TOKEN_VARIABLE

FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 30
STEADY_AFTER_S = 60  # a hub that ran this long is next restarted after the first, short pause
OTHER_HUB_CHECK_S = 2
START_TIMEOUT_S = 300
STOP_TIMEOUT_S = 30

log = structlog.get_logger()


@contextmanager
def supervised_hub(
    palace: Path, environment: Mapping[str, str], index_memory_mb: int
) -> Iterator[Callable[[], Endpoint]]:
    """Runs a hub inside `with`, and gives a function that says where it is."""
    require_core()
    require_no_hub(palace)
    supervisor = _Supervisor(palace, environment, index_memory_mb)
    try:
        supervisor.start()
        yield lambda: supervisor.endpoint
    finally:
        supervisor.stop()


class _Supervisor:
    def __init__(self, palace: Path, environment: Mapping[str, str], index_memory_mb: int) -> None:
        with socket.create_server(("127.0.0.1", 0)) as spare:
            port = spare.getsockname()[1]
        self._palace = palace
        self._log = HubLog(palace, environment)
        self._own_endpoint = self.endpoint = Endpoint(
            f"http://127.0.0.1:{port}", environment.get(HUB_TOKEN_VARIABLE), self._log.name
        )
        self._command = hub_command(palace, "127.0.0.1", port, index_memory_mb)
        self._command.append("--exit-with-parent")
        self._environment = without_gateway_settings(environment) | {
            # Fail at once, naming the holder, instead of waiting two minutes for the writer lock.
            "MEMPALACE_MCP_WRITER_WAIT_SECONDS": "0",
            "MEMPALACE_MCP_TLS_CERT": "",
            "MEMPALACE_MCP_TLS_KEY": "",
        }
        self._stopping = threading.Event()
        self._spawning = threading.Lock()
        self._spawn()

    def start(self) -> None:
        give_up_at = time.monotonic() + START_TIMEOUT_S
        while not is_listening(self.endpoint):
            if self._process.poll() is not None or time.monotonic() > give_up_at:
                self._reader.join(timeout=1)
                raise SetupError(
                    f"The hub did not start. Its log, {self._log.name}, ends:\n"
                    + self._log.last_lines().replace(str(self._palace), "<palace>")
                )
            time.sleep(0.1)
        threading.Thread(target=self._keep_running, daemon=True).start()

    def stop(self) -> None:
        with self._spawning:
            self._stopping.set()
        self._process.terminate()
        try:
            self._process.wait(STOP_TIMEOUT_S)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()

    def _spawn(self) -> None:
        self._process = subprocess.Popen(
            self._command,
            env=self._environment,
            stdin=subprocess.PIPE,  # closes when we die, however we die, and the hub follows
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=os.name == "posix",  # Ctrl-C must let our requests finish first
        )
        self._reader = threading.Thread(
            target=self._log.copy_from, args=[self._process.stdout], daemon=True
        )
        self._reader.start()
        self.endpoint = self._own_endpoint
        log.info("hub_started", pid=self._process.pid, log=self._log.name)

    def _keep_running(self) -> None:
        pause_s = FIRST_PAUSE_S
        while True:
            started = time.monotonic()
            status = self._process.wait()
            if self._stopping.is_set():
                return
            if time.monotonic() - started > STEADY_AFTER_S:
                pause_s = FIRST_PAUSE_S
            log.warning("hub_exited", status=status, restart_in_s=pause_s)
            self._stopping.wait(pause_s)
            self._use_other_hub_while_it_runs()
            with self._spawning:
                if self._stopping.is_set():
                    return
                self._spawn()
            pause_s = min(pause_s * 2, LONGEST_PAUSE_S)

    def _use_other_hub_while_it_runs(self) -> None:
        """Someone may have started a hub of their own while ours was down."""
        while not self._stopping.is_set() and (other := find_hub(self._palace)):
            if other.endpoint != self.endpoint:
                self.endpoint = other.endpoint
                log.info("using_other_hub", pid=other.pid)
            self._stopping.wait(OTHER_HUB_CHECK_S)
