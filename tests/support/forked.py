"""Starts Python programs as forks of a process that has already done their imports.

Imports are most of the cost of a gateway, a hub or a command, and the tests start hundreds. A fork
still has its own environment, signals and exit. Other processes see its fork server's command line
and environment, though, and its memory looks smaller.
"""

import json
import os
import select
import socket
import subprocess
from contextlib import suppress
from functools import cache
from pathlib import Path
from signal import SIGKILL, SIGTERM
from tempfile import TemporaryFile

ROOT = Path(__file__).parents[2]
# What a fork server does first. None imports the core, which reads its environment on import.
GATEWAY = (
    "app.cli.commands",
    "app.serve",
    "anyio._backends._asyncio",
    "httpcore",
    "pydantic.v1",
    "uvloop",
)
STOCK_CORE = ("chromadb", "chromadb.api.rust", "onnxruntime", "tokenizers")
QUICK_CORE = ("--quick-model", *STOCK_CORE)  # the only patch that a fork ever gets
EXTENDED_CORE = (*QUICK_CORE, "app.extension.assembly")

is_allowed = False  # the tests switch this on, and the benchmarks do not


def can_fork(env):
    """Python reads some variables only as it starts, so a fork cannot be given others."""

    def read_at_start(variables):
        return {item for item in variables.items() if item[0].startswith(("PYTHON", "LC_", "LANG"))}

    return is_allowed and read_at_start(env) == read_at_start(os.environ)


@cache
def _fork_server(python, imports):
    ours, theirs = socket.socketpair()
    # Chroma works out where its model is when it is imported.
    env = os.environ | {"HOME": str(ROOT / ".cache" / "model"), "ORT_DISABLE_TELEMETRY": "1"}
    command = [python, "-P", Path(__file__).with_name("fork_server.py"), *imports]
    with theirs, TemporaryFile() as output:
        server = subprocess.Popen(command, env=env, stdin=theirs, stdout=output)
    return ours, server


class Forked:
    """As much of `subprocess.Popen` as the tests use. `command` starts with the interpreter."""

    def __init__(self, imports, command, *, env, cwd, stdout, stderr, stdin=None):
        python, *arguments = self.args = [str(part) for part in command]
        self.returncode = None
        self._watcher, theirs = socket.socketpair()
        with theirs, Path(os.devnull).open() as nothing:
            files = [file.fileno() for file in (theirs, stdin or nothing, stdout, stderr)]
            socket.send_fds(_fork_server(python, imports)[0], [b"!"], files)
        request = {"arguments": arguments, "env": env, "cwd": cwd}
        self._watcher.sendall(json.dumps(request, default=str).encode() + b"\n")
        self.pid = self._next_number()

    def _next_number(self):
        return int(self._watcher.recv(8, socket.MSG_WAITALL))

    def poll(self, timeout=0):
        if self.returncode is None and select.select([self._watcher], [], [], timeout)[0]:
            with self._watcher:
                self.returncode = self._next_number()
        return self.returncode

    def wait(self, timeout=None):
        if self.poll(timeout) is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(SIGTERM)

    def kill(self):
        self.send_signal(SIGKILL)


def run(imports, command, *, env, cwd=".", input=None, timeout=None):
    """Like `subprocess.run`, capturing text."""
    if not can_fork(env):
        options = {"env": env, "cwd": cwd, "input": input, "timeout": timeout}
        return subprocess.run(command, capture_output=True, text=True, **options)
    with TemporaryFile("w+") as stdin, TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        stdin.write(input or "")
        stdin.seek(0)
        options = {"env": env, "cwd": Path(cwd).resolve()}
        child = Forked(imports, command, stdin=stdin, stdout=out, stderr=err, **options)
        try:
            child.wait(timeout)
        finally:
            child.kill()
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, child.returncode, out.read(), err.read())
