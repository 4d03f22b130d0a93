"""A hub answers while its index loads, starts on any palace, and ends cleanly."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from app.launch.discovery import holds_palace
from tests.search import story
from tests.support.checks import assert_problem, codes, texts, triples
from tests.support.processes import Hub, free_port, wait_until
from tests.support.seed import prose

pytestmark = pytest.mark.slow

# Any palace counts as large, and each stage of loading waits until a file of its name is there.
HELD_HUB = """
import sys, time
from pathlib import Path
from app.extension.index import contents
from app.extension.launch import launch

load, fill = contents.Contents.load, contents.Contents.fill

def held_load(self):
    while not Path("catalog").exists():
        time.sleep(0.02)
    load(self)

def held_fill(self, **options):
    fill(self, **options) if Path("vectors").exists() else time.sleep(0.02)

contents.SMALL_PALACE_PAGES = 0
contents.Contents.load, contents.Contents.fill = held_load, held_fill
launch(Path(sys.argv[1]), "127.0.0.1", int(sys.argv[2]), tuned=True, index_memory_mb=100)
"""


def test_every_stage_of_loading_answers_and_says_who_ranked(rigs, tmp_path, embedder):
    with Hub(tmp_path, env=embedder.env) as hub:
        for wing in ("work", "health"):
            source = hub.add(wing, "notes", f"A quokka note on {wing}.")
            hub.write("kg_add", subject="sam", predicate="in", object=wing, source_drawer_id=source)
        long, hidden = (hub.add(wing, "long", prose(2000, wing)) for wing in ("work", "health"))
        story.mine(hub, "docs", "projects", {"design.md": story.DESIGN})
        (stitched, *_) = hub.call("search", query=story.DESIGN[:150], wing="docs")["results"]
        assert stitched["drawer_index"] is not None  # so its neighbours have to be looked up
    hub.command = [sys.executable, "-c", HELD_HUB, str(hub.palace), str(hub.port)]

    def ranked():
        assert triples(gateway.ask("entity", entity="sam")["results"]) == [("sam", "in", "work")]
        assert "A quokka note on work." in texts(gateway.ask("drawers"))
        for ref in (long, f"{long}_chunk_000001"):
            assert texts(gateway.ask("recall", ref=ref)) == [prose(2000, "work")]
        for ref in (hidden, f"{hidden}_chunk_000001", "drawer_none"):
            assert_problem(gateway.get("recall", ref=ref), 404, "drawer_not_found")
        assert gateway.ask("semantic", query=story.DESIGN[:150], wing="docs")["results"]
        answer = gateway.ask("semantic", query="quokka note")
        assert texts(answer)[0] == "A quokka note on work." and "health" not in str(answer)
        return gateway.ask("status")["results"][0]["hub"]["index"], "hub_ranking" in codes(answer)

    with hub, rigs.gateway(hub, private_wings="health") as gateway:
        assert ranked() == ("building", True)
        assert "still being built" in str(gateway.ask("semantic", query="quokka")["notices"])
        (tmp_path / "catalog").touch()
        wait_until(lambda: gateway.ask("verbatim", query="quokka")["complete"], "the catalog")
        hub.add("work", "notes", "Written meanwhile.")
        assert texts(gateway.ask("verbatim", query="meanwhile")) == ["Written meanwhile."]
        assert ranked() == ("building", True)
        (tmp_path / "vectors").touch()
        gateway.with_its_index()
        assert ranked() == ("ready", False)
        assert gateway.ask("semantic", query="Written meanwhile.")["results"][0]["score"] > 0.99
        for scans_every_row in ("mempalace_get_drawer", "mempalace_get_drawers"):
            assert not gateway.metric("hub_call_duration_seconds_count", tool=scans_every_row)


def test_a_hub_that_is_stopped_in_the_middle_of_searches_exits_with_0(rigs, tmp_path):
    hub, _ = rigs.seeded_hub("extended", tmp_path, may_fork=False)
    answered = threading.Semaphore(0)

    def search_until_it_is_gone(_):
        while gateway.get("semantic", query="why did we drop redis " * 9).status_code == 200:
            answered.release()

    with hub, rigs.gateway(hub) as gateway, ThreadPoolExecutor(4) as pool:
        pool.map(search_until_it_is_gone, range(4))
        assert all(answered.acquire(timeout=60) for _ in range(8))
        assert hub.stop() == 0
    assert not list(tmp_path.glob(".mempalace/server/*/serverinfo.json"))


def test_a_palace_with_facts_and_no_drawer_starts_again(rigs, tmp_path, embedder):
    hub = Hub(tmp_path, extended=True, env=embedder.env)
    with hub:
        hub.write("kg_add", subject="sam", predicate="likes", object="tea")
    assert holds_palace(hub.palace)
    with hub, rigs.gateway(hub) as gateway:
        assert triples(gateway.ask("entity", entity="sam")["results"]) == [("sam", "likes", "tea")]
        assert_problem(gateway.get("drawers"), 502, "hub_error", "needs a first drawer")
        hub.add("home", "notes", "The first drawer.")
        assert texts(gateway.ask("semantic", query="first drawer")) == ["The first drawer."]


def test_storage_that_does_not_open_is_not_called_a_missing_palace(rigs, tmp_path):
    nowhere = f"postgresql://palace@127.0.0.1:{free_port()}/palace"
    env = {"MEMPALACE_BACKEND": "pgvector", "MEMPALACE_PGVECTOR_DSN": nowhere}
    hub = Hub(tmp_path, extended=True, env=env)
    (hub.palace / "pgvector_backend.json").write_text("{}")
    with hub, rigs.gateway(hub) as gateway:
        assert_problem(gateway.get("drawers"), 502, "hub_error", "cannot open the palace's storage")
