"""The hub's process. `mempalace-gateway hub` and `serve` both start it this way."""

import argparse
import os
import signal
import sys
import threading
import time
from pathlib import Path

from app.extension.launch import launch
from app.extension.preflight import objection

STOP_TIMEOUT_S = 30


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--palace", type=Path, required=True)
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--no-tuning", action="store_true")
    parser.add_argument("--exit-with-parent", action="store_true")
    options = parser.parse_args()
    if options.exit_with_parent:
        threading.Thread(target=_exit_when_stdin_closes, daemon=True).start()
    palace = options.palace.expanduser().resolve()
    if reason := objection(palace):
        sys.exit(reason)
    launch(palace, options.host, options.port, tuned=not options.no_tuning)


def _exit_when_stdin_closes() -> None:
    while os.read(0, 1):
        pass
    # As a signal, so that the core finishes a write and releases its lock.
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(STOP_TIMEOUT_S)
    os._exit(1)


if __name__ == "__main__":
    main()
