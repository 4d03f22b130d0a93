"""What `doctor` can tell by asking questions. The same on the primary and from a devbox."""

from collections.abc import Callable
from typing import Any

from app.doctor.report import Report
from app.models.errors import GatewayError, SetupError
from app.render import plural

Envelope = dict[str, Any]
# The one result of /v1/status. It is read as plain JSON, since the gateway may be another release.
StatusJson = dict[str, Any]
Ask = Callable[[str, dict[str, Any]], Envelope]  # takes a mode and its arguments
RowsByWing = dict[str, int]


def examine_answers(ask: Ask, status: StatusJson, report: Report) -> RowsByWing | None:
    """Returns the number of rows in each wing, or None if the wings could not be read."""
    hub = status["hub"]
    _report_hub(hub, report)
    _report_modes(status, report)
    # A read that is kept waiting by a write, or by loading, says nothing about the palace's health.
    report_error = report.warn if hub["busy"] or hub["index"] == "building" else report.fail
    try:
        rows = count_rows(ask)
    except (GatewayError, SetupError) as error:
        report_error("palace", str(error))
        return None
    _report_palace(rows, status, report)
    try:
        _examine_search(ask, report)
    except (GatewayError, SetupError) as error:
        report_error("embedder", str(error))
    return rows


def report_access(status: StatusJson, report: Report) -> None:
    access = status["access"]
    limits = []
    if access["token_wings"] is not None:
        limits.append(f"the token reads only {', '.join(access['token_wings'])}")
    if access["header_wings"] is not None:
        limits.append(f"X-Wings narrows requests to {', '.join(access['header_wings'])}")
    if access["limited"] and not limits:
        limits.append("every wing but the private ones")
    if access["unsourced_facts"] == "hidden":
        limits.append("facts with no known source are hidden")
    report.ok("access", "; ".join(limits) or "every wing")


def _report_hub(hub: dict[str, Any], report: Report) -> None:
    extension = f"extension {hub['extension']}" if hub["extension"] else "no extension in use"
    report.ok("hub", f"MemPalace {hub['version']}, {extension}{', tuned' if hub['tuned'] else ''}")
    for problem in hub["problems"]:
        (report.warn if hub["healthy"] else report.fail)("hub", problem)
    if hub["busy"]:
        report.warn("hub", "A write is running, so some reads may have to wait for it.")
    if hub["index"] == "ready":
        report.ok("index", "ready")
    elif hub["index"] == "building":
        report.warn("index", "It is being built. Until then, MemPalace itself ranks searches.")
    elif hub["index"] == "off" and hub["extension"]:
        report.warn("index", "It is off, so MemPalace itself ranks searches.")


def _report_modes(status: StatusJson, report: Report) -> None:
    for name, mode in status["modes"].items():
        if mode["limits"]:
            report.warn(name, " ".join(mode["limits"]))
        else:
            report.ok(name, "full")
    if status["hub"]["extension"] or status["hub"]["problems"]:  # a problem names its own remedy
        return
    if any(mode["limits"] for mode in status["modes"].values()):
        report.warn(
            "hub",
            "To lift these limits, stop this hub and run `mempalace-gateway hub --palace DIR` "
            "instead.",
        )


def count_rows(ask: Ask) -> RowsByWing:
    page = ask("wings", {})
    wings = list(page["results"])
    while cursor := page.get("next_cursor"):
        page = ask("wings", {"cursor": cursor})
        wings += page["results"]
    return {wing["wing"]: wing["count"] for wing in wings}


def _report_palace(rows: RowsByWing, status: StatusJson, report: Report) -> None:
    if rows:
        report.ok("palace", f"{plural(len(rows), 'wing')}, {sum(rows.values()):,} rows")
    elif status["access"]["limited"]:
        report.warn("palace", "It has no wing that you may read. Check the names in your limits.")
    else:
        report.warn("palace", "It is empty. If it should not be, check the hub's --palace.")


def _examine_search(ask: Ask, report: Report) -> None:
    found = ask("semantic", {"query": "doctor", "limit": 1})
    lacks_vectors = any(notice["code"] == "vector_search_disabled" for notice in found["notices"])
    if found["status"] != "degraded" and not lacks_vectors:
        report.ok("embedder", "a search by meaning works")
        return
    report.fail(
        "index" if lacks_vectors else "embedder",
        " ".join(notice["message"] for notice in found["notices"]),
    )
