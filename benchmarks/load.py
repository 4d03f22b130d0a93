"""Many callers at once, each on its own connection."""

import asyncio
import time
from collections import Counter, defaultdict
from statistics import median

import httpx

from benchmarks.measure import p95
from tests.support.processes import AUTH


def caller(server, **headers):
    # Plain HTTP on loopback: loading certificates for each of 200 clients would take seconds.
    return httpx.AsyncClient(
        base_url=server.url, headers=AUTH | headers, timeout=60, verify=False, trust_env=False
    )


def run_together(*work):
    async def gather():
        await asyncio.gather(*work)

    asyncio.run(gather())


class Tally:
    """How long requests took, by what came of them: `ok`, an error's code, or `reset`."""

    def __init__(self):
        self._times_ms = defaultdict(list)

    async def send(self, request):
        """The response, or None if the connection failed."""
        started = time.perf_counter()
        try:
            response = await request
        except httpx.TransportError:
            response, outcome = None, "reset"
        else:
            outcome = "ok" if response.is_success else response.json().get("code", "not ready")
        self._times_ms[outcome].append((time.perf_counter() - started) * 1000)
        return response

    @property
    def outcomes(self):
        return Counter({outcome: len(times) for outcome, times in self._times_ms.items()})

    def p95_ms(self, outcome):
        return p95(self._times_ms[outcome] * 2)  # doubled, as quantiles need two values

    def __str__(self):
        return ", ".join(
            f"{len(times):,} {outcome} ({median(times):.0f} / {self.p95_ms(outcome):.0f} ms)"
            for outcome, times in sorted(self._times_ms.items(), key=lambda item: -len(item[1]))
        )
