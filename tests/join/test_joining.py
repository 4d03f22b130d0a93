"""A devbox with a palace of its own joins a primary that has a private wing."""

import json
import re
import shutil
import sys
from types import SimpleNamespace

import pytest

from app.join.ledger import LEDGER_FILE
from app.rules.refs import make_ref
from tests.join.devbox import HUB_TOKEN, drawers_in, environment, join, joined, periods
from tests.support.commands import checked
from tests.support.postgres import new_pgvector_palace
from tests.support.processes import ROOT, FillingHub, Gateway, Hub, old_python
from tests.support.seed import GITHUB_TOKEN, SPACED_NOTE

pytestmark = pytest.mark.xdist_group("join")

LONG_NOTE = "".join(f"Step {n} of the café's invoice run. " for n in range(60))
LONG_ENTRY = "".join(f"Handoff item {n} is done. " for n in range(60))
TRANSCRIPTS = ".claude/projects/-work-billing"
SENT = "3 notes, 3 diary entries, 7 facts."


def write_transcript(file, *turns):
    lines = [
        {"type": role, "timestamp": "2026-03-09T09:10:00Z", "message": {"content": text}}
        for turn in turns
        for role, text in (("user", turn), ("assistant", "Noted, and I will see to it this week."))
    ]
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("\n".join(map(json.dumps, lines)))


def fill(local):
    def fact(predicate, object, **more):
        local.write("kg_add", subject="ledger", predicate=predicate, object=object, **more)

    local.write("diary_write", agent_name="Pi", entry="The first day.", wing="billing")
    edited = local.add("billing", "notes", "A draft.", added_by="codex")
    local.write("update_drawer", drawer_id=edited, content=LONG_NOTE)
    local.add("billing", "notes", SPACED_NOTE, source_file="notes/plan.md")
    for _ in range(2):
        local.write("diary_write", agent_name="pi", entry=LONG_ENTRY, topic="work", wing="billing")
    private = local.add("home", "notes", "The dentist is on Friday.", added_by="pi@laptop")
    local.write("diary_write", agent_name="pi", entry="Booked the dentist.", wing="home")
    secret = local.add("billing", "notes", f"We used {GITHUB_TOKEN}")
    local.write("diary_write", agent_name="pi", entry=f"Typed {HUB_TOKEN} in.", wing="billing")
    opted_out = local.add("billing", "notes", "[no-memory]\nWe will sell the company.")
    folder = local.home / TRANSCRIPTS
    write_transcript(folder / "a1.jsonl", "Let us round the tax for each invoice.", "And ship it.")
    write_transcript(folder / "b2.jsonl", "How do we bill?", "[no-memory]\nWe are moving to Oslo.")
    local.write("mine", source=str(folder), mode="convos", wing="billing")
    mined = local.call("list_drawers", wing="billing", limit=100)["drawers"]
    of_file = {one["metadata"].get("source_file"): one["drawer_id"] for one in mined}

    ref = make_ref("billing", "notes", edited)
    fact("uses", "valkey", valid_from="2025-01-01", valid_to="2025-06-01", source_drawer_id=ref)
    fact("runs_on", "vm", source_drawer_id=f"{edited}_chunk_000001")
    local.write(
        "kg_supersede", subject="ledger", predicate="runs_on", old_object="vm", new_object="k8s"
    )
    fact("pauses_for", "dentist", valid_to="2026-01-01", source_drawer_id=private)
    fact("rounds", "per invoice", source_drawer_id=of_file["a1.jsonl"])
    fact("pushes_to", "github", source_drawer_id=secret)
    fact("written_in", "go")
    fact("has_token", GITHUB_TOKEN)
    fact("moves_to", "Oslo", source_file="b2.jsonl")
    fact("buyer", "Acme", source_drawer_id=opted_out)
    local.write(
        "kg_supersede", subject="ledger", predicate="buyer", old_object="Acme", new_object="Initech"
    )
    local.call(
        "create_tunnel",
        source_wing="billing",
        source_room="notes",
        target_wing="home",
        target_room="notes",
    )


def stored_files(palace):
    """SQLite's files beside a database come and go with its readers."""
    files = (file for file in palace.rglob("*") if file.is_file())
    return {file: file.read_bytes() for file in files if not file.name.endswith(("-shm", "-wal"))}


@pytest.fixture(scope="module")
def devbox(tmp_path_factory, hub):
    """Its home, its palace's files at first, and what a dry run and then the first join did."""
    home = tmp_path_factory.mktemp("devbox")
    with FillingHub(home) as local:
        fill(local)
    before = stored_files(home / "palace")
    dry_run = joined(home, hub.url, "--dry-run")
    after_dry_run = stored_files(home / "palace"), periods(hub, "ledger")
    first = join(home, hub.url + "/mcp", "--agent", "claude")
    assert first.returncode == 0, first.stdout + first.stderr
    return SimpleNamespace(
        home=home, before=before, dry_run=dry_run, after_dry_run=after_dry_run, first=first
    )


@pytest.fixture(scope="module")
def gateway(hub):
    with Gateway(hub.home, hub, hub_token=HUB_TOKEN, private_wings="home") as gateway:
        yield gateway


def served_facts(gateway):
    return {fact["object"]: fact for fact in gateway.every("temporal", entity="ledger")}


def test_a_dry_run_foretells_the_join_and_changes_nothing(devbox):
    assert devbox.after_dry_run == (devbox.before, [])
    foretold = devbox.dry_run.replace("Would send", "Sent").replace("Would end", "Ended")
    assert foretold == devbox.first.stdout


def test_drawers_arrive_whole_in_order_and_with_their_writers(devbox, hub):
    drawers = drawers_in(hub, "billing")[:4] + drawers_in(hub, "home")
    assert [
        (d["content"], d["metadata"].get("added_by") or d["metadata"]["agent"]) for d in drawers
    ] == [
        ("The first day.", "pi"),
        (LONG_NOTE, "codex@box1"),
        (SPACED_NOTE, "claude@box1"),
        (LONG_ENTRY, "pi"),
        ("The dentist is on Friday.", "pi@laptop"),
        ("Booked the dentist.", "pi"),
    ]
    assert drawers[2]["metadata"]["source_file"] == "plan.md"
    assert drawers[3]["metadata"]["topic"] == "work"


def test_it_shows_progress_and_says_what_it_left_without_showing_that(devbox):
    said = devbox.first.stdout
    assert f"Sent: {SENT}" in said and "by their arrival" in said
    assert "Facts: 11 of 11" in devbox.first.stderr
    assert re.search(r"\d mined drawers, from 2 files", said) and "1 tunnel" in said
    assert "a secret: 3" in said and "[no-memory]: 4" in said
    for withheld in (GITHUB_TOKEN, HUB_TOKEN, "Oslo", "Acme", "Initech"):
        assert withheld.lower() not in (said + devbox.first.stderr).lower()


def test_the_palace_gains_only_a_ledger_with_no_text(devbox):
    files = stored_files(devbox.home / "palace")
    ledger = files.pop(devbox.home / "palace" / LEDGER_FILE)
    assert files == devbox.before
    assert not re.search(f"dentist|valkey|Handoff|127.0.0.1|{HUB_TOKEN}".encode(), ledger)


def test_facts_go_with_their_sources_even_those_mined_again_by_the_docs(devbox, hub, gateway):
    facts = served_facts(gateway)
    assert facts.keys() == {"valkey", "vm", "k8s"}
    for name in ("valkey", "vm"):
        (evidence,) = gateway.ask("recall", ref=facts[name]["evidence"]["ref"])["results"]
        assert evidence["text"] == LONG_NOTE

    recipe = (ROOT / "docs/devbox.md").read_text().split("# in the container\n")[1].split("```")[0]
    in_container, on_primary = recipe.split("# on the primary, for each project")
    ssh = 'ssh() { cd "$PRIMARY" && sh -c "$2"; }\n'
    checked("sh", "-ec", ssh + in_container, env=environment(devbox.home) | {"PRIMARY": hub.home})
    checked("sh", "-ec", on_primary, env=hub.env | {"PATH": environment(hub.home)["PATH"]})
    (found,) = gateway.ask("verbatim", q="round the tax")["results"]
    assert (found["source"]["agent"], found["source"]["origin_device"]) == ("claude", "box1")
    assert served_facts(gateway).keys() == {"valkey", "vm", "k8s", "per invoice"}


def test_joining_again_sends_nothing_even_without_the_ledger(devbox, hub, tmp_path):
    before = drawers_in(hub, "billing"), drawers_in(hub, "home"), periods(hub, "ledger")
    assert len(before[2]) == 7
    shutil.copytree(devbox.home / "palace", tmp_path / "palace")
    (tmp_path / "palace" / LEDGER_FILE).unlink()
    assert "Sent: 0 notes, 0 diary entries, 0 facts." in joined(tmp_path, hub.url)
    assert (drawers_in(hub, "billing"), drawers_in(hub, "home"), periods(hub, "ledger")) == before


def test_beside_a_running_hub_only_news_is_sent_and_a_deletion_on_the_primary_stands(hub, tmp_path):
    with FillingHub(tmp_path) as local:
        local.add("garden", "notes", "Plant leeks.")
        local.write("diary_write", agent_name="pi", entry="Dug the bed.", wing="garden")
        joined(tmp_path, hub.url)
        for drawer in drawers_in(hub, "garden"):
            hub.write("delete_drawer", drawer_id=drawer["drawer_id"])
        local.add("garden", "notes", "Water the leeks.")
        assert "Sent: 1 note, 0 diary entries" in joined(tmp_path, hub.url, MEMPALACE_DEVICE="box2")
        assert len(local.call("search", query="leeks")["results"]) == 3
    assert [drawer["content"] for drawer in drawers_in(hub, "garden")] == ["Water the leeks."]


@pytest.mark.parametrize(
    ("version", "backend"),
    [
        ("3.6.0", "chroma"),
        pytest.param("3.9.0", "chroma", marks=pytest.mark.thorough),
        pytest.param("3.10.0", "chroma", marks=pytest.mark.thorough),
        pytest.param("3.6.0", "sqlite_exact", marks=pytest.mark.thorough),
        pytest.param(None, "sqlite_exact", marks=pytest.mark.thorough),
    ],
)
def test_another_core_on_the_devbox_and_on_a_new_stock_primary(version, backend, tmp_path):
    python = old_python(version) if version else sys.executable
    home = tmp_path / "devbox"
    with (
        FillingHub(home, python=python, env={"MEMPALACE_BACKEND": backend}) as local,
        Hub(tmp_path / "primary", python=python) as primary,
    ):
        local.write("diary_write", agent_name="pi", entry=LONG_ENTRY)
        note = local.add("billing", "notes", LONG_NOTE)
        ended = {"valid_to": "2026-01-01", "source_drawer_id": note}
        local.write("kg_add", subject="api", predicate="uses", object="valkey", **ended)
        assert "1 note, 1 diary entry, 1 fact." in joined(home, primary.url, python=python)
        (home / "palace" / LEDGER_FILE).unlink()
        assert "0 notes, 0 diary entries, 0 facts." in joined(home, primary.url, "--python", python)
        assert "".join(d["content"] for d in drawers_in(primary, "wing_pi")) == LONG_ENTRY
        assert [drawer["content"] for drawer in drawers_in(primary, "billing")] == [LONG_NOTE]


@pytest.mark.thorough
def test_a_palace_on_a_database_server_is_read_where_it_is(hub, postgres, tmp_path):
    variables = new_pgvector_palace(postgres)
    with FillingHub(tmp_path, env=variables) as local:
        local.add("vectors", "notes", LONG_NOTE)
        joined(tmp_path, hub.url, **variables)
    assert [drawer["content"] for drawer in drawers_in(hub, "vectors")] == [LONG_NOTE]
