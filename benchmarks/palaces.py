"""The benchmark palaces: built once, and copied for each run so that no side warms the other's."""

import os
import random
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, contextmanager
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from app.demo.palace import private_environment
from benchmarks.corpus import source_files
from benchmarks.fill import rows
from tests.support.processes import CACHE, ROOT, Hub, make_home
from tests.support.rows import file_rows, row

FACTS, ENTITIES = 50_000, 5_000
DIARY_ENTRIES, REPLAYS = 500, 5
MINED_FILES = 40
MINED_FILE_BYTES = range(15_000, 40_000)


def filled(drawers):
    """A palace of real text with stand-in vectors."""

    def build(home):
        command = [sys.executable, "-m", "benchmarks.fill", home / "palace", str(drawers)]
        subprocess.run(command, env=private_environment(home), cwd=ROOT, check=True)

    return _built(f"{drawers}-drawers", build)


def furnished(drawers):
    """That palace, with diaries, and with facts that cite its drawers."""

    def build(home):
        shutil.copytree(filled(drawers), home / "palace")
        file_rows(hub := Hub(home), list(_diaries()))
        with hub:  # which makes the graph's tables
            hub.write("kg_add", subject="palace", predicate="is", object="furnished")
        _add_facts(home / "palace", [drawer_id for drawer_id, _, _ in rows(drawers)])

    return _built(f"{drawers}-furnished", build)


def _diaries():
    for agent, times in (("once", 1), ("replayer", REPLAYS)):
        for number in range(DIARY_ENTRIES * times):
            text = f"Handoff {number % DIARY_ENTRIES}: the work goes on from step {number % 10}."
            filed_at = f"2025-12-31T00:00:00.{number:06}"
            yield row(text, f"wing_{agent}", "diary", filed_at, type="diary_entry", agent=agent)


def _add_facts(palace, drawer_ids):
    chance = random.Random(0)

    def fact(number):
        start = date(2000, 1, 1) + timedelta(days=chance.randrange(9_000))
        end = f"{start + timedelta(days=chance.randrange(400))}" if number % 4 else None
        ends = f"service_{number % ENTITIES}", f"service_{chance.randrange(ENTITIES)}"
        return f"fact_{number}", *ends, f"{start}", end, chance.choice(drawer_ids)

    with closing(sqlite3.connect(palace / "knowledge_graph.sqlite3")) as graph, graph:
        names = [(f"service_{number}", f"service {number}") for number in range(ENTITIES)]
        graph.executemany("INSERT INTO entities (id, name) VALUES (?, ?)", names)
        graph.executemany(
            """INSERT INTO triples (id, subject, predicate, object, valid_from, valid_to,
                source_drawer_id) VALUES (?, ?, 'calls', ?, ?, ?, ?)""",
            map(fact, range(FACTS)),
        )


def mined():
    """A small palace that the core mined itself, with real vectors and closets."""

    def build(home):
        project = home / "project"
        project.mkdir(exist_ok=True)
        files = (path for path in source_files() if path.stat().st_size in MINED_FILE_BYTES)
        for number, path in zip(range(MINED_FILES), files, strict=False):
            shutil.copy(path, project / f"{number}_{path.name}")
        command = [sys.executable, "-m", "mempalace", "--palace", home / "palace", "mine", project]
        subprocess.run(command, env=private_environment(home), check=True, capture_output=True)

    return _built("mined", build)


@contextmanager
def copy_of(palace):
    """A home directory with its own copy of the palace."""
    with TemporaryDirectory(dir=CACHE) as folder:
        shutil.copytree(palace, Path(folder) / "palace")
        os.sync()  # or writing the copy out would slow the first searches, which wait for the disk
        yield Path(folder)


def _built(name, build):
    home = make_home(CACHE / "bench" / name)
    if not (home / "finished").exists():
        print(f"Building the palace {name}, once.", file=sys.stderr)
        shutil.rmtree(home / "palace", ignore_errors=True)
        build(home)
        (home / "finished").touch()
    return home / "palace"
