import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from tests.support import seed
from tests.support.checks import ids, texts
from tests.support.processes import Hub

READS = [
    ("semantic", {"query": "deploy error", "wing": "billing"}),
    ("verbatim", {"query": "e", "limit": 50}),
    ("verbatim", {"query": "wombat numbr", "match": "near"}),
    ("drawers", {"limit": 30}),
    ("wake-up", {}),
    ("entity", {"entity": "svc"}),
]


# Of 4, 2, 1 and 3 chunks, so that a read between an edit's steps would mix two of them.
VERSIONS = [seed.prose(length, f"koala of {length}") for length in (3000, 1200, 300, 2000)]


def write_and_look(hub, gateway, writer):
    for round_ in range(2):
        mark = f"wombat number {writer}-{round_}."
        # The second drawer is chunked, and then edited down to a single chunk.
        text = mark + seed.prose(1800 * round_, "burrow")
        drawer_id = hub.add(f"pen{writer}", "notes", text)
        assert texts(gateway.ask("verbatim", query=mark)) == [text]
        assert drawer_id in ids(gateway.ask("semantic", query=mark, wing=f"pen{writer}"))

        edited = mark.replace("wombat", "numbat")
        hub.write("update_drawer", drawer_id=drawer_id, content=edited)
        assert texts(gateway.ask("verbatim", query=mark)) == []
        assert texts(gateway.ask("verbatim", query=edited)) == [edited]

        hub.write("update_drawer", drawer_id=drawer_id, wing=f"field{writer}")
        assert ids(gateway.ask("drawers", wing=f"field{writer}")) == [drawer_id]

        hub.write("delete_drawer", drawer_id=drawer_id)
        assert texts(gateway.ask("verbatim", query=edited)) == []
        assert gateway.get("recall", ref=drawer_id).status_code == 404


def mine_and_look(hub, gateway):
    project = hub.home / "forwarded"
    project.mkdir()
    for number in range(4):
        (project / f"{number}.md").write_text(
            f"Echidna file {number}. " + seed.prose(1500, "spines")
        )
    hub.run_core("mine", project, "--wing", "forwarded")
    assert len(gateway.ask("verbatim", query="Echidna file", wing="forwarded")["results"]) == 4
    (project / "0.md").write_text("Platypus file. " + seed.prose(900, "bills"))
    hub.run_core("mine", project, "--wing", "forwarded")
    assert len(gateway.ask("verbatim", query="Echidna file", wing="forwarded")["results"]) == 3
    assert texts(gateway.ask("semantic", query="Platypus"))[0].startswith("Platypus")


def rewrite_and_reconnect(hub, drawer_id):
    for text in VERSIONS:
        hub.write("update_drawer", drawer_id=drawer_id, content=text)
        outcome = hub.call("reconnect")
        assert outcome["success"] or outcome["error_class"] == "MineInProgress"


def test_queries_and_writes_do_not_disturb_each_other(rigs, tmp_path):
    hub, _ = rigs.seeded_hub("extended", tmp_path)
    done = threading.Event()

    def keep_reading(gateway):
        rounds = 0
        while not done.is_set():
            for mode, parameters in READS:
                gateway.ask(mode, **parameters)
                assert texts(gateway.ask("recall", ref=rewritten))[0] in VERSIONS
            assert set(texts(gateway.ask("verbatim", query="koala"))) <= set(VERSIONS)
            rounds += 1
        return rounds

    with hub, rigs.gateway(hub) as gateway, ThreadPoolExecutor(6) as pool:
        rewritten = hub.add("koalas", "notes", VERSIONS[-1])
        readers = [pool.submit(keep_reading, gateway) for _ in range(2)]
        writers = [pool.submit(write_and_look, hub, gateway, writer) for writer in range(2)]
        writers.append(pool.submit(rewrite_and_reconnect, hub, rewritten))
        try:
            # While the hub holds the writer lock, a mine can only succeed by being forwarded.
            for work in [*writers, pool.submit(mine_and_look, hub, gateway)]:
                work.result()
        finally:
            done.set()
        assert all(reader.result() for reader in readers)

    with Hub(tmp_path) as plain:
        integrity = plain.call("status")["sqlite_integrity"]
        assert (integrity["checked"], integrity["ok"]) == (True, True)
        assert plain.call("search", query="echidna spines")["results"][0]["wing"] == "forwarded"
    with closing(sqlite3.connect(hub.palace / "chroma.sqlite3")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
