"""Replays a devbox's own diary and facts to the hub, without making duplicates.

    python3 join.py memory.json https://memory-hub.example.com

Set MEMPALACE_GATEWAY_URL, MEMPALACE_GATEWAY_TOKEN and MEMPALACE_HUB_TOKEN first. The file holds the
arguments of `mempalace_diary_write` and `mempalace_kg_add`:

    {
      "diary": [{"agent_name": "pi", "entry": "Moved invoices to the queue.", "wing": "billing"}],
      "facts": [{"subject": "billing-api", "predicate": "uses", "object": "redis",
                 "valid_from": "2025-01-01", "valid_to": "2026-03-01"}]
    }

The hub stores a diary entry, or a fact that has ended, again each time that it is sent. So this
script asks the gateway's /v1/holds first, and sends only what is missing. The hub dates an entry by
the time of the replay.

What the gateway hides from your token reads as missing: an entry or fact that is withheld, a wing
outside your view, and under a wing limit a fact with no source. Every run would send these again,
so the script names them and exits 1. Remove them from the file before the next run.
"""

import hashlib
import json
import os
import pathlib
import sys
import urllib.error
import urllib.request

if len(sys.argv) != 3:
    sys.exit(__doc__)
FILE, HUB = sys.argv[1:]
FACT_FIELDS = ("subject", "predicate", "object", "valid_from", "valid_to")


def post(server, path, token_variable, body):
    url = server.rstrip("/").removesuffix("/mcp") + path
    request = urllib.request.Request(url, json.dumps(body).encode())
    request.add_header("Content-Type", "application/json")
    request.add_unredirected_header("Authorization", "Bearer " + os.environ[token_variable])
    try:
        with urllib.request.urlopen(request, timeout=300) as response:
            return json.load(response)
    except urllib.error.HTTPError as error:
        sys.exit(f"{url} answered {error.code}: {error.read().decode()}")


def about_entry(entry):
    # The hub stores an entry exactly as it was sent, so its outer spaces count.
    digest = hashlib.sha256(entry["entry"].encode()).hexdigest()
    wing = {"wing": entry["wing"].strip()} if entry.get("wing") else {}
    return {"sha256": digest, "agent": entry["agent_name"].strip().lower(), **wing}


def about_fact(fact):
    return {field: fact[field].strip() for field in FACT_FIELDS if fact.get(field)}


def not_held(kind, items, about):
    items = list({json.dumps(about(item)): item for item in items}.values())  # drops repeats
    gateway, missing = os.environ["MEMPALACE_GATEWAY_URL"], []
    for start in range(0, len(items), 1000):
        batch = items[start : start + 1000]
        question = {kind: [about(item) for item in batch]}
        results = post(gateway, "/v1/holds", "MEMPALACE_GATEWAY_TOKEN", question)["results"]
        if any(result.get("held") is None for result in results):
            sys.exit("The hub could not tell what it holds. Stopping, to make no duplicates.")
        missing += [item for item, result in zip(batch, results, strict=True) if not result["held"]]
    return missing


def replay(tool, arguments):
    call = {"name": tool, "arguments": arguments}
    message = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}
    reply = post(HUB, "/mcp", "MEMPALACE_HUB_TOKEN", message)
    if "error" in reply or not json.loads(reply["result"]["content"][0]["text"]).get("success"):
        sys.exit(f"The hub refused {tool}: {reply}")


memory = json.loads(pathlib.Path(FILE).read_bytes())
entries = not_held("drawers", memory.get("diary", []), about_entry)
facts = not_held("facts", memory.get("facts", []), about_fact)
for entry in entries:
    replay("mempalace_diary_write", entry)
# Ended facts go first: the hub drops a fact while the same one is still open.
for fact in sorted(facts, key=lambda fact: not fact.get("valid_to")):
    replay("mempalace_kg_add", fact)
print(f"Replayed diary entries: {len(entries)}. Replayed facts: {len(facts)}.")

unseen = not_held("drawers", entries, about_entry) + not_held("facts", facts, about_fact)
if unseen:
    numbers = [
        f"{kind} {memory[kind].index(item) + 1}"
        for kind in ("diary", "facts")
        for item in unseen
        if item in memory.get(kind, [])
    ]
    sys.exit(f"Sent, but not shown by the gateway. Remove from {FILE}: {', '.join(numbers)}.")
