"""What Prometheus scrapes. Every value is already in memory, so a scrape never waits on the hub."""

import platform
from collections.abc import Callable

import prometheus_client as prometheus
from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from app import __version__
from app.models.errors import OUTAGE_CODES
from app.modes.all_modes import MODES
from app.web.exchange import Exchange

PREFIX = "mempalace_gateway_"
MAX_CALLERS = 200
SECONDS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
REFUSALS = (
    "invalid_provenance",
    "host_not_allowed",
    "origin_not_allowed",
    "unauthorized",
    "too_large",
    "request_timeout",
    "overloaded",
)
FAILURES = ("internal_error", *OUTAGE_CODES)

prometheus.disable_created_metrics()  # type: ignore[no-untyped-call]


class Metrics:
    def __init__(self) -> None:
        self._registry = CollectorRegistry()
        self._known_callers: set[tuple[str, str]] = set()
        ProcessCollector(registry=self._registry)

        self._requests = self._counter("requests", "Requests.", "route", "status", "mode")
        self._latency = self._histogram("request", "Time to answer.", "route", "status", "mode")
        self._callers = self._counter(
            "caller_requests", "Authenticated requests by caller.", "device", "agent"
        )
        self._previous_token = self._counter(
            "previous_token_requests", "Requests with the previous token.", "device", "agent"
        )
        self._refusals = self._counter("refusals", "Requests turned away.", "reason")
        self._failures = self._counter(
            "failures", "Queries that we or the hub failed, however they were reported.", "code"
        )
        self._tool_calls = self._counter("mcp_tool_calls", "MCP tool calls.", "mode", "outcome")
        self._incomplete = self._counter("incomplete_answers", "Answers not complete.", "mode")
        self._degraded = self._counter("degraded_answers", "Degraded answers.", "mode")
        self._unavailable = self._counter(
            "unavailable_answers", "Hub failures that on_error=skip turned into 200.", "mode"
        )
        self._hub_calls = self._counter("hub_calls", "Calls to the hub.", "tool", "outcome")
        self._hub_latency = self._histogram("hub_call", "Time the hub took.", "tool")
        self.in_flight = self._gauge("requests_in_flight", "Requests being answered.")

        build = self._gauge("build_info", "Always 1.", "version", "python_version")
        build.labels(__version__, platform.python_version()).set(1)
        # These series start at zero, or rate() would miss their first increase.
        for reason in REFUSALS:
            self._refusals.labels(reason)
        for code in FAILURES:
            self._failures.labels(code)
        for counter in (self._incomplete, self._degraded, self._unavailable):
            for mode in MODES:
                counter.labels(mode)

    def follow_hub(self, is_up: Callable[[], bool], queued: Callable[[], int]) -> None:
        self._gauge("hub_up", "1 if the hub answered its last check.").set_function(is_up)
        self._gauge("hub_calls_queued", "Calls waiting for their turn.").set_function(queued)

    def record_hub_call(self, tool: str, outcome: str, seconds: float) -> None:
        self._hub_calls.labels(tool, outcome).inc()
        self._hub_latency.labels(tool).observe(seconds)

    def record(self, exchange: Exchange, seconds: float) -> None:
        labels = exchange.route, exchange.status, exchange.mode
        self._requests.labels(*labels).inc()
        self._latency.labels(*labels).observe(seconds)
        if exchange.error_code in REFUSALS:
            self._refusals.labels(exchange.error_code).inc()
        if exchange.error_code in FAILURES:
            self._failures.labels(exchange.error_code).inc()
        if exchange.credential not in (None, "metrics"):
            caller = self._caller(exchange)
            self._callers.labels(*caller).inc()
            if exchange.credential == "previous":
                self._previous_token.labels(*caller).inc()
        if exchange.over_mcp:
            outcome = exchange.error_code or ("ok" if exchange.envelope else "abandoned")
            self._tool_calls.labels(exchange.mode, outcome).inc()
        if envelope := exchange.envelope:
            if envelope.status == "unavailable":
                self._unavailable.labels(exchange.mode).inc()
            elif not envelope.complete:
                self._incomplete.labels(exchange.mode).inc()
            if envelope.status == "degraded":
                self._degraded.labels(exchange.mode).inc()

    def exposition(self) -> bytes:
        return prometheus.generate_latest(self._registry)

    def _caller(self, exchange: Exchange) -> tuple[str, str]:
        """Callers choose these labels, so only so many get a series of their own."""
        caller = exchange.provenance.device or "unknown", exchange.provenance.agent or "unknown"
        if len(self._known_callers) < MAX_CALLERS:
            self._known_callers.add(caller)
        return caller if caller in self._known_callers else ("other", "other")

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(PREFIX + name, meaning, labels, registry=self._registry)

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(PREFIX + name, meaning, labels, registry=self._registry)

    def _histogram(self, name: str, meaning: str, *labels: str) -> Histogram:
        name = f"{PREFIX}{name}_duration_seconds"
        return Histogram(name, meaning, labels, registry=self._registry, buckets=SECONDS)
