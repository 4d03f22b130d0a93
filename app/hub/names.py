"""The palace's wings and rooms, remembered for a while."""

import time

from app.contract.records import Taxonomy

REMEMBER_S = 60


class RememberedNames:
    """Counting a large palace is slow on a stock hub, and most requests only need to know that a
    wing exists. This holds all wings, so `Palace` applies a caller's limits on every use."""

    def __init__(self) -> None:
        self._taxonomy: Taxonomy = {}
        self._expires = 0.0

    def recall(self) -> Taxonomy:
        return self._taxonomy if time.monotonic() < self._expires else {}

    def remember(self, taxonomy: Taxonomy) -> None:
        self._taxonomy, self._expires = taxonomy, time.monotonic() + REMEMBER_S
