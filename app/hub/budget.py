"""What one request may spend on the hub, over all its calls."""

import time

from app.hub.failures import ReplyTooLarge


class Budget:
    def __init__(self, seconds: float, max_bytes: float = float("inf")) -> None:
        self._seconds = seconds
        self._max_bytes = max_bytes
        self._bytes_read = 0
        self._started = time.monotonic()

    @property
    def seconds(self) -> float:
        return self._seconds

    def seconds_left(self, share: float = 1.0) -> float:
        """Until that share of the whole time has passed."""
        return self._started + self._seconds * share - time.monotonic()

    def bytes_left(self, share: float = 1.0) -> float:
        return self._max_bytes * share - self._bytes_read

    def count_bytes(self, count: int) -> None:
        self._bytes_read += count
        if self._bytes_read > self._max_bytes:
            raise ReplyTooLarge
