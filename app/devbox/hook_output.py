"""`ask wake-up --hook`: the briefing as a session-start hook prints it, whatever goes wrong."""

import json
import os
import threading
from collections.abc import Callable
from pathlib import Path
from queue import Empty, SimpleQueue

from app.devbox.ask import unavailable
from app.devbox.gateway_client import CallFailed
from app.devbox.harnesses import Harness
from app.devbox.hook_entry import HOOK_TIMEOUT_S
from app.models.errors import SetupError
from app.models.provenance import Provenance
from app.render import markdown, visible

DEADLINE_S = HOOK_TIMEOUT_S - 3  # the rest is for starting Python on a busy machine
# Codex cuts a longer text, and Claude Code one of as many characters.
MAX_BYTES = 10_000
# These sizes are tried until one fits. The gateway counts characters, and each can take six bytes.
SIZES_IN_CHARS = (9_500, 8_000, 5_000, 3_000, 1_600)
# Cursor runs a user's hooks in ~/.cursor, and Claude Code wherever the agent last went.
FOLDER_VARIABLES = {Harness.CLAUDE: "CLAUDE_PROJECT_DIR", Harness.CURSOR: "CURSOR_PROJECT_DIR"}


def session_folder(harness: Harness | None) -> Path:
    variable = FOLDER_VARIABLES.get(harness) if harness else None
    return Path((variable and os.environ.get(variable)) or Path.cwd())


def hook_output(harness: Harness, briefing: Callable[[int], str]) -> str:
    """`briefing(n)` must fetch a briefing of at most n characters."""
    outcome = _by_the_deadline(briefing)
    if isinstance(outcome, str):
        context, warning = outcome, {}
    else:
        context = markdown(unavailable("wake-up", outcome, Provenance()))
        warning = {"systemMessage": visible(f"Memory unavailable: {outcome.detail}")}
    if harness is Harness.CURSOR:
        return json.dumps({"additional_context": context})
    output = {"hookEventName": "SessionStart", "additionalContext": context}
    return json.dumps({"hookSpecificOutput": output, **warning})


def _by_the_deadline(briefing: Callable[[int], str]) -> str | CallFailed:
    outcomes = SimpleQueue[str | CallFailed]()

    def fetch() -> None:
        try:
            texts = map(briefing, SIZES_IN_CHARS)
            outcomes.put(next(text for text in texts if len(text.encode()) <= MAX_BYTES))
        except CallFailed as failure:
            outcomes.put(failure)
        except (SetupError, OSError) as error:
            outcomes.put(CallFailed("not_set_up", str(error), is_outage=False))

    # httpx's timeouts cover neither looking up a name nor an answer that trickles in.
    threading.Thread(target=fetch, daemon=True).start()
    try:
        return outcomes.get(timeout=DEADLINE_S)
    except Empty:
        return CallFailed("gateway_unreachable", f"No answer in {DEADLINE_S} s.", is_outage=True)
