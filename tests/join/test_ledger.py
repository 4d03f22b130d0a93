"""Joins that are killed, or run side by side."""

import json
import os
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from app.join.ledger import LEDGER_FILE
from app.join.local_drawers import EXPORTER
from tests.join.devbox import arguments, drawers_in, environment, graph_in, join, joined, periods
from tests.support.commands import assert_refused
from tests.support.processes import COMMAND, FillingHub, wait_until

pytestmark = pytest.mark.xdist_group("join")


@contextmanager
def slow_route(hub, tool):
    """A route that keeps the first call of `tool` waiting, as a hub does during a mine, and passes
    it on only after it has answered the next request. Gives its URL, and an event for that call."""
    waiting, has_come = [], threading.Event()

    class Relay(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            name = message["params"].get("name")
            if name == f"mempalace_{tool}" and not has_come.is_set():
                waiting.append(message)
                has_come.set()
                self.rfile.read()  # until the caller dies
                return
            reply = hub.http.post("/mcp", json=message).content
            if name and waiting:
                hub.http.post("/mcp", json=waiting.pop())
            self.send_response(200)
            self.end_headers()
            self.wfile.write(reply)

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", has_come
        finally:
            server.shutdown()


@contextmanager
def started(home, url):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, *arguments(home, url)], env=environment(home), **pipes) as one:
        try:
            yield one
        finally:
            one.kill()


def test_a_second_join_waits_and_then_finishes_what_a_killed_one_began(hub, tmp_path):
    entries = ["Monday.", "Tuesday.", "Wednesday."]
    with FillingHub(tmp_path) as local:
        local.add("shed", "notes", "Oil the saw.")
        for entry in entries:
            local.write("diary_write", agent_name="pi", entry=entry, wing="shed")
    with slow_route(hub, "diary_write") as (url, has_come), started(tmp_path, url) as first:
        assert has_come.wait(90)
        with started(tmp_path, url) as second:
            assert "Waiting for another join" in second.stderr.readline()
            first.kill()
            assert "Sent: 0 notes, 2 diary entries" in second.communicate(timeout=90)[0]
    assert [drawer["content"] for drawer in drawers_in(hub, "shed")] == ["Oil the saw.", *entries]


def test_a_fact_whose_sending_was_cut_short_still_ends_later(hub, tmp_path):
    with graph_in(tmp_path / "palace") as graph, slow_route(hub, "kg_add") as (url, has_come):
        graph.add_triple("saw", "needs", "oil")
        with started(tmp_path, url):
            assert has_come.wait(90)
        graph.invalidate("saw", "needs", "oil", ended="2026-02-01")
        joined(tmp_path, url)
    assert periods(hub, "saw") == [("oil", None, "2026-02-01")]


def test_a_later_format_or_a_damaged_ledger_is_left_alone(hub, tmp_path):
    graph_in(tmp_path / "palace").close()
    ledger = tmp_path / "palace" / LEDGER_FILE
    with closing(sqlite3.connect(ledger)) as database:
        database.execute("PRAGMA user_version = 2")
    assert_refused(join(tmp_path, hub.url), "Upgrade")
    ledger.write_text("not a database " * 50)
    assert_refused(join(tmp_path, hub.url), "delete it")


def test_an_export_that_is_stopped_leaves_no_copy_of_the_palace(tmp_path):
    palace, scratch = tmp_path / "palace", tmp_path / "scratch"
    for folder in (palace, scratch):
        folder.mkdir()
    sqlite3.connect(palace / "chroma.sqlite3").execute("CREATE TABLE notes (text)").close()
    env = os.environ | {"TMPDIR": str(scratch), "HOME": str(tmp_path)}
    with subprocess.Popen([sys.executable, EXPORTER, palace], env=env) as export:
        wait_until(lambda: list(scratch.glob("*/chroma.sqlite3")), "the copy")
        export.terminate()  # it is still importing the core
    assert not list(scratch.glob("*/chroma.sqlite3"))
