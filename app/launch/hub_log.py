"""The log of a hub that we started. It names paths and drawers, so it has a private file."""

import os
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO

from app.rules.places import palace_key

MAX_FILE_BYTES = 1_000_000
MAX_LINE_BYTES = 4096  # a longer line is read in pieces
LAST_LINES = 8


class HubLog:
    """Writes the hub's output to a file. A full file is rotated to `.1`, and only one is kept."""

    def __init__(self, palace: Path, hub_environment: Mapping[str, str]) -> None:
        state = Path(hub_environment.get("XDG_STATE_HOME", ""))
        if not state.is_absolute():
            state = Path(hub_environment.get("HOME") or Path.home()) / ".local" / "state"
        self.path = state / "mempalace-gateway" / f"hub-{palace_key(palace)}.log"
        self._last_lines: deque[bytes] = deque(maxlen=LAST_LINES)

    @property
    def name(self) -> str:
        """Names the file for messages, which must not show an absolute path."""
        folders = {"~": Path.home(), "$XDG_STATE_HOME": os.environ.get("XDG_STATE_HOME")}
        for shorthand, folder in folders.items():
            if folder and self.path.is_relative_to(folder):
                return f"{shorthand}/{self.path.relative_to(folder).as_posix()}"
        return self.path.name

    def last_lines(self) -> str:
        return b"".join(self._last_lines).decode(errors="replace").rstrip()

    def copy_from(self, output: IO[bytes]) -> None:
        while line := output.readline(MAX_LINE_BYTES):
            self._last_lines.append(line)
            # Read on even if the disk is full: a hub whose output is not read soon blocks.
            with suppress(OSError):
                self._append(line)

    def _append(self, line: bytes) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        if self.path.exists() and self.path.stat().st_size + len(line) > MAX_FILE_BYTES:
            self.path.replace(f"{self.path}.1")
        with open(self.path, "ab", opener=_open_privately) as file:
            file.write(line)


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
