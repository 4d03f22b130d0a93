"""Queries for the benchmark. None is used twice, so no cache can answer one."""

import random
import re

from app.palace.withholding import Withholding
from benchmarks.fill import rows
from benchmarks.measure import WARM_UP


class Queries:
    """Phrases of 3 to 6 words from the palace's own text, less the drawers that are withheld."""

    def __init__(self, drawers):
        hides = Withholding([], enabled=True).hides
        served = ((row_id, text) for row_id, text, _ in rows(drawers) if not hides(text))
        self._ids, self._texts = zip(*served, strict=True)
        self._random = random.Random(drawers)
        self._used = set()

    def phrase(self):
        while True:
            words = self._random.randint(3, 6)
            pattern = rf"\b[A-Za-z]\S*(?: \S+){{{words - 1}}}"
            found = re.findall(pattern, self._random.choice(self._texts))
            if (
                found
                and len(phrase := self._random.choice(found)) < 200
                and phrase not in self._used
            ):
                self._used.add(phrase)
                return phrase

    def phrases(self, count):
        return [self.phrase() for _ in range(count + WARM_UP)]

    def long_passage(self):
        start = self._random.randrange(len(self._texts) - 100)
        return "".join(self._texts[start : start + 100])[:10_000]

    def drawer_ids(self, count):
        return self._random.sample(self._ids, count + WARM_UP)
