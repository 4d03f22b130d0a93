"""Follows the section "Backups" of docs/operations.md, with the commands that it gives."""

import re
import shutil
import sqlite3
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count
from pathlib import Path

import pytest

from deploy import back_up as script
from tests.support.checks import texts, triples
from tests.support.commands import checked
from tests.support.embedder import embedding_endpoint
from tests.support.processes import COMMAND, ROOT, TOKEN, Gateway, Hub, Process, free_port
from tests.support.writing import paragraphs, save

SECTION = (ROOT / "docs/operations.md").read_text().split("## Backups\n")[1].split("\n## ")[0]
BACK_UP, CHECK, RESTORE = re.findall(r"```sh\n(.*?)```", SECTION, re.DOTALL)
CHECK_PORT = "8766"

# Chroma saves its vector files after so many writes, and then drops those writes from its
# database's log. The core's own number is 1,000, which would take minutes to reach.
WRITES_PER_SAVE = 20
MAKE_PALACE = f"""
import sys
from mempalace.backends import ChromaBackend, PalaceRef

ChromaBackend().get_collection(
    palace=PalaceRef(id=sys.argv[1], local_path=sys.argv[1]),
    collection_name="mempalace_drawers",
    create=True,
    options={{"sync_threshold": {WRITES_PER_SAVE}, "batch_size": 2}},
)
"""
PUPPY = "Our puppy was vaccinated by the vet."


@pytest.fixture
def hub(tmp_path):
    hub = Hub(tmp_path / "kim's home", extended=True)
    (maker := tmp_path / "make_palace.py").write_text(MAKE_PALACE)
    hub.run_python(maker, hub.palace)
    with hub:
        hub.add("home", "pets", PUPPY)
        yield hub


def shell_of(hub, copy):
    path = f"{Path(COMMAND).parent}:{hub.env['PATH']}"
    return hub.env | {"PALACE": str(hub.palace), "COPY": str(copy), "PATH": path}


def back_up(hub, copy, *options):
    command = ["sh", "-c", " ".join([BACK_UP.strip(), *options])]
    return subprocess.run(
        command, env=shell_of(hub, copy), cwd=ROOT, capture_output=True, text=True
    )


def keep_writing(hub, acknowledged, done):
    for number in count():
        room, text = f"room{number}", f"Invoice {number} was paid."
        hub.add("work", room, text)
        hub.write("kg_add", subject="billing", predicate="sent", object=room)
        ends = {"source_wing": "work", "source_room": room, "target_wing": "home"}
        assert hub.call("create_tunnel", **ends, target_room="pets", label=room)["id"]
        acknowledged[room] = text
        if done.is_set():
            return


def back_up_during_writes(hub, folder):
    """Gives a copy, and what had been acknowledged when it was begun."""
    acknowledged, done, copy = {}, threading.Event(), folder / "the copy"
    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(keep_writing, hub, acknowledged, done)
        try:
            while not writer.done():
                before = acknowledged.copy()
                assert len(before) < 20 * WRITES_PER_SAVE, "no copy succeeded"
                ran = back_up(hub, copy)
                assert ran.returncode == 0, ran.stderr
                # Some vectors are then only in their files, and the latest only in the log.
                is_late_enough = len(before) > 2.2 * WRITES_PER_SAVE
                if is_late_enough and len(acknowledged) > len(before):
                    return copy, before
                shutil.rmtree(copy)
        finally:
            done.set()
            writer.result()  # no backup may fail a write


def check(hub, copy):
    port, shell = free_port(), shell_of(hub, copy) | {"GATEWAY_TOKEN": TOKEN}
    serve, examine = CHECK.replace(CHECK_PORT, str(port)).splitlines()
    with Process(["sh", "-c", f"exec {serve}"], port, copy.parent / "check.log", shell):
        options = {"env": shell, "cwd": copy.parent, "capture_output": True, "text": True}
        return subprocess.run(["sh", "-c", examine], **options)


def test_a_copy_made_during_writes_restores_all_that_was_acknowledged(hub, tmp_path):
    copy, written = back_up_during_writes(hub, tmp_path)
    assert list(copy.glob("palace/*/index_metadata.pickle"))
    verdict = check(hub, copy)
    assert verdict.returncode == 0 and "a search by meaning works" in verdict.stdout

    hub.stop()
    shutil.rmtree(hub.palace)
    (hub.home / "tunnels.json").unlink()
    checked("sh", "-c", RESTORE, env=shell_of(hub, copy))

    with hub, Gateway(tmp_path, hub) as gateway:
        gateway.with_its_index()
        drawers = gateway.every("drawers", wing="work")
        assert written.items() <= {(d["source"]["room"], d["text"]) for d in drawers}
        facts = triples(gateway.every("entity", entity="billing"))
        assert {("billing", "sent", room) for room in written} <= set(facts)
        assert written.keys() <= {tunnel["label"] for tunnel in gateway.every("tunnels")}
        for ranking in ("blended", "hub"):
            assert texts(gateway.ask("semantic", query="dog shots", ranking=ranking))[0] == PUPPY
        # The core's own search shows that Chroma has each drawer's vector.
        for room, text in written.items():
            (hit,) = hub.call("search", query=text, room=room)["results"]
            assert hit["distance"] < 0.01
        hub.add("work", "after", "The restored palace takes writes.")


def test_a_try_is_repeated_if_chroma_saves_between_vectors_and_database(hub, tmp_path, monkeypatch):
    tries, copy_database = [], script.copy_database

    def after_writes(database, copy, locks):
        if database.name == "chroma.sqlite3":
            for number in range(0 if tries else WRITES_PER_SAVE):
                hub.add("work", "notes", f"Invoice {number} was paid.")
            tries.append(database)
        copy_database(database, copy, locks)
        if tries == [database]:  # what would have been kept, had the try not been repeated
            shutil.copytree(copy.parent, tmp_path / "torn" / "palace")

    monkeypatch.setattr(script, "copy_database", after_writes)
    script.back_up(hub.palace, tmp_path / "copy", hub.home / ".mempalace/locks", wait_s=60)
    assert len(tries) == 2 and check(hub, tmp_path / "copy").returncode == 0
    verdict = check(hub, tmp_path / "torn")
    assert verdict.returncode == 1 and "vectors" in verdict.stdout, verdict.stdout


def test_no_copy_is_made_while_a_mine_has_deleted_a_files_drawers(tmp_path):
    with (
        embedding_endpoint() as embedder,
        Hub(tmp_path / "home", extended=True, env=embedder.env) as hub,
        ThreadPoolExecutor(2) as pool,
    ):
        file = save(hub.home / "notes" / "log.md", paragraphs("ferry", 6))
        hub.write("mine", source=str(file.parent), wing="log")
        save(file, paragraphs("ferry", 6) + "\n\nThe quokka has come.")
        with embedder.holding("quokka"):
            mine = pool.submit(hub.write, "mine", source=str(file.parent), wing="log")
            assert embedder.is_holding.wait(60)
            refused = back_up(hub, tmp_path / "copy", "--wait=0")
            assert refused.returncode == 1 and "a mine is running" in refused.stderr
            assert not list(tmp_path.glob("copy*"))
            patient = pool.submit(back_up, hub, tmp_path / "copy")
        mine.result()
        assert patient.result().returncode == 0
    with closing(sqlite3.connect(tmp_path / "copy/palace/chroma.sqlite3")) as database:
        stored = str(database.execute("SELECT string_value FROM embedding_metadata").fetchall())
    assert "quokka" in stored and "ferry" in stored


def test_a_wrong_folder_or_home_is_refused(hub, tmp_path):
    assert "--home" in back_up(hub, tmp_path / "copy", "--home=/nonexistent").stderr
    hub.palace = hub.palace.parent
    assert "holds no palace" in back_up(hub, tmp_path / "copy").stderr
    assert not (tmp_path / "copy").exists()


def test_a_restore_does_not_mix_with_the_old_palace(tmp_path):
    for folder in ("palace", "copy/palace"):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "chroma.sqlite3").write_text(folder)
    shell = {"PALACE": str(tmp_path / "palace"), "COPY": str(tmp_path / "copy")}
    assert subprocess.run(["sh", "-c", RESTORE], env=shell, capture_output=True).returncode == 1
    assert (tmp_path / "palace/chroma.sqlite3").read_text() == "palace"
