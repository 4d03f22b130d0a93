"""`connect --hook`: keeps our session-start hook current, among the user's own.

Like an entry, it carries a hash of itself. Not every harness allows a key of ours in a hook, so the
hash is a variable in the command, which nothing reads.
"""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import Any

from app.devbox.caller import Caller, host_name
from app.devbox.config_edits import ConfigEdits, reading
from app.devbox.harnesses import Harness, agent_name
from app.devbox.jsonc import Jsonc
from app.devbox.merge import EDITED, fingerprint

HOOK_TIMEOUT_S = 10
MARK = "MEMPALACE_HOOK"


def has_hook(file: Path, name: str) -> bool:
    with reading(file):
        return file.exists() and f"{MARK}={name}:".encode() in file.read_bytes()


def merge_hook(edits: ConfigEdits, file: Path, harness: Harness, name: str, caller: Caller) -> str:
    """Adds or updates the hook that goes with the entry of this name, and says what was done."""
    mark = f"{MARK}={name}:"
    command = _command(harness, caller, mark)
    signed = command.replace(mark, mark + fingerprint(_hook(harness, command)), 1)
    hook = _hook(harness, signed)
    path = "hooks", "sessionStart" if harness is Harness.CURSOR else "SessionStart"
    with reading(file):
        document = Jsonc(edits[file])
        if harness is Harness.CURSOR and not document.find(["version"]):
            document = document.with_value(["version"], 1)
        hooks = {json.dumps(item.value): item for item in document.items(path)}
        if not (text := next((text for text in hooks if mark in text), None)):
            if any("ask wake-up" in text and MARK not in text for text in hooks):
                return f"Left {file} alone: a hook of your own there runs ask wake-up."
            merged = document.with_item(path, hook)
        elif hooks[text].value == hook:
            return f"The hook in {file} is up to date."
        elif document.has_comments_in(hooks[text]) or not _is_intact(text, mark):
            return f"Left {file} alone: its hook {EDITED}"
        else:
            merged = document.with_replaced(hooks[text], json.dumps(hook))
    edits[file] = merged.text
    outcome = f"{'Updated' if text else 'Added'} the hook in {file}."
    if harness is Harness.CODEX:
        outcome += " Codex skips it until you trust it: start codex, and type /hooks."
    return outcome


def _is_intact(hook: str, mark: str) -> bool:
    unsigned = re.sub(rf"(?<={mark})v1:\w+", "", hook, count=1)
    return mark + fingerprint(json.loads(unsigned)) in hook


def _hook(harness: Harness, command: str) -> dict[str, Any]:
    if harness is Harness.CURSOR:
        return {"command": command, "timeout": HOOK_TIMEOUT_S}
    timeout = HOOK_TIMEOUT_S * 1000 if harness is Harness.GEMINI else HOOK_TIMEOUT_S
    return {"hooks": [{"type": "command", "command": command, "timeout": timeout}]}


def _command(harness: Harness, caller: Caller, mark: str) -> str:
    """The command repeats the entry's settings, so it needs only the token from the environment."""
    variables = {
        caller.url_variable: caller.url,
        "MEMPALACE_AGENT": agent_name(harness, caller),
        # A container's host name changes, and Codex asks for trust again when a command does.
        "MEMPALACE_DEVICE": caller.device if caller.device != host_name() else "",
        "MEMPALACE_WINGS": ",".join(caller.wings or ()),
    }
    # An editor's PATH often lacks the folder that pipx installs in.
    found = shutil.which(sys.argv[0])
    program = str(Path(found).absolute()) if found else "mempalace-gateway"
    assignments = (f"{name}={value}" for name, value in variables.items() if value)
    words = ["env", mark, *assignments, program, "ask", "wake-up", "--here", "--hook", harness]
    # Gemini CLI expands $NAME even inside the shell's quotes, but not $''NAME.
    return shlex.join(words).replace("$", "$''")
