"""Runs `mempalace-gateway` in a fork of a process that has already imported it.

Imports are most of a gateway's start, and the tests start about a hundred gateways.
"""

import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import suppress
from signal import SIGKILL, SIGTERM

from app.cli import main

_forks = multiprocessing.get_context("forkserver")
_forks.set_forkserver_preload(["app.serve", __name__])


class Forked:
    """As much of `subprocess.Popen` as the tests use."""

    def __init__(self, command, env, cwd, log):
        self._child = _forks.Process(target=_run, args=(command, env, cwd, log), daemon=True)
        self._child.start()
        self.pid = self._child.pid

    def poll(self):
        return self._child.exitcode

    def wait(self, timeout=None):
        self._child.join(timeout)
        if self.poll() is None:
            raise subprocess.TimeoutExpired("the gateway", timeout)
        return self.poll()

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(SIGTERM)

    def kill(self):
        self.send_signal(SIGKILL)


def _run(command, env, cwd, log):
    with log.open("ab") as output:
        os.dup2(output.fileno(), sys.stdout.fileno())
        os.dup2(output.fileno(), sys.stderr.fileno())
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    time.tzset()
    sys.argv = command
    main()
