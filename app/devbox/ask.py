"""`ask`: one query, printed for a person or a script."""

from collections.abc import Mapping
from typing import Any

from app.devbox.caller import Caller
from app.devbox.client import CallFailed, call
from app.models.envelope import AnyEnvelope, Notice
from app.models.provenance import Provenance
from app.render import markdown, visible


def ask(
    caller: Caller, mode: str, arguments: Mapping[str, Any], *, as_json: bool, timeout_s: float
) -> str:
    given = {name: value for name, value in arguments.items() if value is not None}
    try:
        text = call(
            caller, mode, given | {"format": "json" if as_json else "markdown"}, timeout_s
        ).text
    except CallFailed as failure:
        if not (failure.is_outage and given.get("on_error") == "skip"):
            raise
        cause = Notice(code=failure.code, message=failure.detail)
        stub = AnyEnvelope.unavailable(
            mode, cause, Provenance(device=caller.device, agent=caller.agent)
        )
        text = stub.model_dump_json() if as_json else markdown(stub)
    # Stored escape sequences must not reach the terminal. Inside JSON, the spelled-out form still
    # reads back as the same text.
    return visible(text.replace("\r\n", "\n").rstrip("\n"), keep="\n\t")
