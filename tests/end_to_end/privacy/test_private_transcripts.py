"""While a wing is private, a transcript is served only if it is known to be from elsewhere."""

import json
import re

import pytest

from tests.end_to_end.privacy.callers import device_token
from tests.support.checks import assert_problem, slow, thorough, triples
from tests.support.processes import Hub, filled_by, wait_until
from tests.support.rigs import every_drawer
from tests.support.seed_cache import NEWEST_CORE, OLDEST_CORE, python_with
from tests.support.tokens import DEVICE_SECRET
from tests.support.writing import paragraphs, save, save_transcript

# By the word that each transcript holds: its wing, and its folder in the home directory.
PRIVATE = {
    "subfolder": ("sessions", ".claude/projects/-home-kim-health-notes"),
    "worktree": ("sessions", ".claude/projects/-home-kim-health--worktrees-fix"),
    "profile": ("sessions", ".claude-work/projects/-home-kim-health"),
    "xdg": ("wing_api", ".config/claude/projects/-home-kim-health"),
    "codex": ("sessions", ".codex/sessions/2026/03/01"),
    "hooked": ("notes", ".claude/projects/-home-kim-health-notes/again"),
}
PUBLIC = {
    "pooled": ("sessions", ".claude/projects/-home-kim-billing"),
    "filed": ("notes", ".claude/projects/-home-kim-work-notes"),
}
WORDS = [*PRIVATE, *PUBLIC, "checkpoint", "clinic", "garage"]


def _fill(hub):
    for word, (wing, folder) in (PRIVATE | PUBLIC).items():
        turns = (f"Turn {n} of the talk about _{word}_, at some length." for n in range(6))
        file = save_transcript(hub.home / folder / f"{word}.jsonl", *turns)
        hub.write("mine", source=str(file.parent), mode="convos", wing=wing)
    for wing, session in (("wing_notes", "hooked"), ("wing_sessions", "codex")):
        entry = f"CHECKPOINT:2026-03-01|session:{session}|msgs:3|recent:my _checkpoint_"
        hub.write("diary_write", agent_name="claude", entry=entry, wing=wing)
    hub.add("health", "notes", "The _clinic_ opens at eight.")
    hub.add("home", "notes", "The _garage_ needs paint.")


@pytest.fixture(
    scope="module",
    params=[
        ("extended", NEWEST_CORE),
        slow(("stock", NEWEST_CORE)),
        thorough(("stock", OLDEST_CORE)),
    ],
    ids="-".join,
)
def hub(request, tmp_path_factory):
    kind, core = request.param
    home = tmp_path_factory.mktemp("transcripts")
    with filled_by(_fill, home, extended=kind == "extended", python=python_with(core)) as hub:
        yield hub


def served(gateway, **options):
    """The words that any way of reading gives."""
    ids = [drawer["drawer_id"] for drawer in every_drawer(gateway.hub)]
    asked = [
        ("drawers", {"limit": 100}),
        ("recall", {"ref": ids}),
        ("semantic", {"query": "the talk", "limit": 100}),
        ("verbatim", {"query": "_", "limit": 100}),
        ("wake-up", {"max_chars": 100_000}),
    ]
    answers = [gateway.http.post(f"/v1/{m}", json=a, **options).json()["results"] for m, a in asked]
    found = [{word for word in WORDS if f"_{word}_" in json.dumps(one)} for one in answers]
    assert found[0] == found[1] == set().union(*found)
    return found[0]


def public_words(hub):
    """A stock hub's counts could not leave out a pooled wing's hidden transcripts."""
    return set(PUBLIC) if hub.extended else {"filed"}


def test_only_transcripts_of_other_projects_are_served(rigs, hub):
    with rigs.gateway(hub, private_wings="health", device_token_secret=DEVICE_SECRET) as gateway:
        assert served(gateway) == {*public_words(hub), "garage"}
        owner = {"Authorization": f"Bearer {device_token('*')}"}
        assert served(gateway, headers=owner) == set(WORDS)


def test_a_private_wing_called_home_hides_no_other_project(rigs, hub):
    with rigs.gateway(hub, private_wings="home") as gateway:
        found = served(gateway)
    assert found >= {*public_words(hub), "hooked", "clinic"} and not found & {"garage", "codex"}


@pytest.mark.parametrize(
    ("setting", "still_served"), [("helth", {"garage"}), ("health home", set())]
)
def test_a_misspelt_private_wing_is_private_and_its_owner_is_told(rigs, hub, setting, still_served):
    told = f"{setting} in GATEWAY_PRIVATE_WINGS matches no wing. These like it are kept private"
    with rigs.gateway(hub, private_wings=setting, device_token_secret=DEVICE_SECRET) as gateway:
        assert served(gateway) == public_words(hub) | still_served
        assert not re.search(r"\bhea?lth\b", gateway.get("wings").text + gateway.get("status").text)
        owner = {"Authorization": f"Bearer {device_token('*')}"}
        assert told in gateway.http.get("/v1/status", headers=owner).text
        wait_until(lambda: told in str(gateway.log_lines("settings")), "the log line")


def test_a_private_fact_stays_hidden_when_its_source_is_deleted(rigs, tmp_path):
    settings = {"private_wings": "health", "unsourced_facts": "show"}
    with Hub(tmp_path, extended=True) as hub, rigs.gateway(hub, **settings) as gateway:
        hub.add("health", "notes", "Another note.")
        source = hub.add("health", "notes", "Kim takes aspirin.")
        topic = {"subject": "Kim", "predicate": "takes"}
        hub.write("kg_add", **topic, object="aspirin", source_drawer_id=source)
        hub.write("kg_supersede", **topic, old_object="aspirin", new_object="ibuprofen")
        hub.write("kg_add", subject="Kim", predicate="likes", object="tea")
        hub.write("delete_drawer", drawer_id=source)
        assert triples(gateway.ask("entity", entity="Kim")["results"]) == [("Kim", "likes", "tea")]
        assert_problem(gateway.get("recall", ref=source), 404, "drawer_not_found")


def test_a_private_project_whose_folder_has_another_name_keeps_its_transcripts(rigs, tmp_path):
    settings = {"private_wings": "health", "device_token_secret": DEVICE_SECRET}
    with Hub(tmp_path, extended=True) as hub, rigs.gateway(hub, **settings) as gateway:
        for name in ("visits.md", "tests/blood.md"):
            save(tmp_path / "my medical" / name, paragraphs("clinic", 1))
        hub.write("mine", source=str(tmp_path / "my medical"), wing="health")
        for word, project in (("subfolder", "my medical/tests"), ("pooled", "billing")):
            folder = tmp_path / ".claude/projects" / re.sub(r"[\W_]", "-", str(tmp_path / project))
            turns = (f"Turn {n} of the talk about _{word}_, at some length." for n in range(6))
            save_transcript(folder / f"{word}.jsonl", *turns)
            hub.write("mine", source=str(folder), mode="convos", wing="sessions")
        entry = "CHECKPOINT:2026-03-01|session:subfolder|msgs:3|recent:my _checkpoint_"
        hub.write("diary_write", agent_name="claude", entry=entry, wing="wing_tests")
        assert served(gateway) == {"pooled"}
        patient = {"Authorization": f"Bearer {device_token('health,sessions,tests')}"}
        assert served(gateway, headers=patient) == {"pooled", "subfolder", "checkpoint"}
