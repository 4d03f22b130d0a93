"""Paths of the Chroma store that only a large or odd palace takes, forced on a small one."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from app.extension import chroma_store, drawers
from app.extension.chroma_store import ChromaStore
from app.extension.store import Clock, Scope
from app.matching.needle import Needle


@pytest.fixture
def database(stock, tmp_path):
    copy = shutil.copy(stock.hub.palace / "chroma.sqlite3", tmp_path)
    with closing(sqlite3.connect(copy)) as connection:
        yield connection


def store_on(database, seconds=60):
    ((segment,),) = database.execute(
        "SELECT s.id FROM segments s JOIN collections c ON c.id = s.collection "
        "WHERE c.name = 'mempalace_drawers' AND s.scope = 'METADATA'"
    )
    ((_, _, path),) = database.execute("PRAGMA database_list")
    return ChromaStore(
        lambda: closing(sqlite3.connect(path)), segment, Clock(seconds, lambda: False)
    )


def listed(store, scope):
    found, after = [], None
    while after or not found:
        page = drawers.newest(store, scope, after, 9)
        found += [drawer["drawer_id"] for drawer in page["drawers"]]
        after = page["resume_after"]
    return found


@pytest.mark.parametrize(
    "scope", [Scope(wings=["busy", "billing"]), Scope(room="diary", since="2000")]
)
def test_walking_the_dates_gives_what_sorting_gives_with_ties_and_undated_rows(
    database, monkeypatch, scope
):
    database.executescript("""
        UPDATE embedding_metadata SET string_value = '2025-01-01'
            WHERE key = 'filed_at' AND id BETWEEN 45 AND 140;
        DELETE FROM embedding_metadata WHERE key = 'filed_at' AND id BETWEEN 141 AND 150;""")
    by_sorting = listed(store_on(database), scope)
    monkeypatch.setattr(chroma_store, "FEW_ROWS", 0)
    monkeypatch.setattr(chroma_store, "IDS_PER_READ", 16)
    assert listed(store_on(database), scope) == by_sorting
    assert len(set(by_sorting)) == len(by_sorting) > 100


@pytest.mark.parametrize("query", ["Compaction handoff", "ff"])
def test_small_reads_miss_nothing(database, monkeypatch, query):
    def found():
        return drawers.find(store_on(database), Needle(query, near=False), Scope(), None, 500)

    at_once = found()
    monkeypatch.setattr(chroma_store, "HITS_PER_READ", 20)
    monkeypatch.setattr(chroma_store, "TEXTS_PER_READ", 7)
    assert found() == at_once
    assert len(at_once["matches"]) >= 120


def test_running_out_of_time_is_reported(database):
    result = drawers.find(
        store_on(database, seconds=-1), Needle("ff", near=False), Scope(), None, 5
    )
    assert (result["matches"], result["out_of_time"]) == ([], True)


def test_an_outline_gives_the_first_rooms_their_own_limit_and_counts_everything(database):
    result = drawers.outline(store_on(database), Scope(["billing"]), "diary", ["problems"], 2)
    rooms = [entry["room"] for entry in result["entries"]]
    assert (rooms, result["total"]) == (["problems", "problems", "design", "decisions"], 15)
    assert result["entries"][2]["metadata"]["chunks"] == 4
