"""`doctor --url`: the whole way from a devbox, through the proxy, to the hub."""

from typing import Any

from app.devbox.caller import Caller
from app.devbox.gateway_client import CallFailed, call
from app.doctor.answers import examine_answers, report_access
from app.doctor.report import Report
from app.models.errors import OUTAGE_CODES

# A request passes these stages in order. Each has the finding to print if it is passed, and the
# error codes with which it fails.
STAGES = {
    "proxy": ("the address leads to a gateway", ()),
    "host": ("the gateway serves this name", ("host_not_allowed", "invalid_provenance")),
    "token": ("accepted", ("unauthorized",)),
}


def examine_remote(caller: Caller, report: Report) -> None:
    def ask(mode: str, arguments: dict[str, Any]) -> dict[str, Any]:
        envelope: dict[str, Any] = call(caller, mode, arguments).json()
        return envelope

    try:
        status = ask("status", {})["results"][0]
    except CallFailed as failure:
        failed = next((name for name, (_, codes) in STAGES.items() if failure.code in codes), None)
        failed = failed or ("hub" if failure.code in OUTAGE_CODES else "proxy")
        _report_stages_before(failed, report)
        report.fail(failed, failure)
        return
    _report_stages_before("hub", report)
    report_access(status, report)
    examine_answers(ask, status, report)


def _report_stages_before(stage: str, report: Report) -> None:
    for name, (finding, _) in STAGES.items():
        if name == stage:
            return
        report.ok(name, finding)
