"""The doctor's findings, printed as they are made."""

from collections.abc import Callable
from typing import Any

from app.models.envelope import Status
from app.models.errors import GatewayError, SetupError
from app.render import visible

Ask = Callable[[str, dict[str, Any]], dict[str, Any]]  # mode and arguments in, envelope out


class Report:
    def __init__(self) -> None:
        self.failed = False

    def ok(self, subject: str, finding: str) -> None:
        self._line("ok", subject, finding)

    def warn(self, subject: str, finding: str) -> None:
        self._line("warn", subject, finding)

    def fail(self, subject: str, finding: object) -> None:
        self.failed = True
        self._line("FAIL", subject, str(finding))

    def _line(self, verdict: str, subject: str, finding: str) -> None:
        text = visible(finding, keep="\n").replace("\n", "\n" + " " * 17)
        print(f"{verdict:5} {subject:10} {text}", flush=True)


def examine_answers(ask: Ask, envelope: dict[str, Any], report: Report) -> None:
    """What a hub that has answered `status` can do. The same on the primary and from a devbox."""
    status = Status.model_validate(envelope["results"][0])
    hub = status.hub
    extension = f"extension {hub.extension}" if hub.extension else "no extension"
    report.ok("hub", f"MemPalace {hub.version}, {extension}{', tuned' * hub.tuned}")
    for name, mode in status.modes.items():
        if mode.limits:
            report.warn(name, " ".join(mode.limits))
        else:
            report.ok(name, "full")
    if any(mode.limits for mode in status.modes.values()):
        report.warn("hub", "`mempalace-gateway hub` with MemPalace 3.11.0 lifts these limits.")
    subject = "palace"
    try:
        if wings := ask("wings", {})["results"]:
            report.ok(subject, f"{len(wings)} wings, {sum(w['count'] for w in wings):,} rows")
        else:
            report.warn(subject, "It is empty. If it should not be, check the hub's --palace.")
        subject = "embedder"
        found = ask("semantic", {"query": "doctor", "limit": 1})
    except (GatewayError, SetupError) as error:
        report.fail(subject, error)
        return
    if found["status"] == "degraded":
        report.fail("index", " ".join(notice["message"] for notice in found["notices"]))
    else:
        report.ok(subject, "a search by meaning works")
