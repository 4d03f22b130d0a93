"""The demo palace, with what a page finds hardest added to it.

Run as a program, this adds those rows by the core's own Python API. Filing them through a hub
would embed each one, which takes minutes.
"""

import random
import sqlite3
import sys
from datetime import UTC, date, datetime, timedelta
from pathlib import Path

REDIS_REF = "mempalace:billing/decisions/drawer_billing_decisions_4f98e15729f58912cff4ed79"
ENDED_REF = "mempalace:billing/decisions/drawer_billing_decisions_053f7f5227852db445d97636"
REDIS_NOTE = (
    "We dropped Redis because its failover lost a lock and we billed twice. Jobs now live in "
    "Postgres."
)
HTML_WING = "<img src=x onerror=alert(1)> & #/?%"
HTML_ROOM = "</a><script>alert(2)</script>"
HTML_AGENT = "<b>eve</b>"
HTML_NOTE = (
    '<script>alert(3)</script> <img src="http://127.0.0.1:9/x.png" onerror="alert(4)">\n'
    "🦩🦩 [flamingo](javascript:alert(5)) &amp; \x1b[2J \u202egnp.exe\r\n  <h1>end</h1>"
)
HUGE_NEEDLE = "the needle near the end"
HUGE_NOTE = "".join(
    f"🦭 line {number} {HUGE_NEEDLE if number == 49_000 else '':.<90}\n" for number in range(50_000)
)
SMALL_WINGS = 2000
ROTA_FACTS = 10_000
COPIED_NOTE = "Okapi enclosures are swept on Fridays."
REPLAYED_ENTRY = "Fed the axolotl."
SERVICE = "customer-notification-delivery-service-"


def days_ago(days):
    return str(datetime.now(UTC).date() - timedelta(days=days))


def drawers():
    def filed(wing, room, **more):
        return {"wing": wing, "room": room, "filed_at": "2025-01-01T12:00:00", **more}

    yield "drawer_html", HTML_NOTE, filed(HTML_WING, HTML_ROOM, added_by=f"{HTML_AGENT}@box")
    yield "drawer_huge", HUGE_NOTE, filed("archive", "logs")
    for number, text in enumerate(["Opening.", "[no-memory]\nPrivate.", "Closing."]):
        place = {"source_file": "/notes/minutes.md", "chunk_index": number, "chunk_total": 3}
        yield f"drawer_minutes_{number}", text, filed("archive", "meetings", **place)
    for number in range(45):
        yield f"drawer_bulletin_{number}", f"Bulletin {number}.", filed("archive", "bulletins")
    for number in range(3):
        chunk = {"parent_drawer_id": "drawer_long", "chunk_index": number}
        yield f"drawer_long_chunk_{number:06}", "Long. " * 100, filed("zoo", "pen-00", **chunk)
    for number in range(30):
        text = COPIED_NOTE if number in (1, 2) else f"Pen {number}."
        yield f"drawer_pen_{number}", text, filed("zoo", f"pen-{number:02}")
    for number in range(35):
        text, agent = (REPLAYED_ENTRY, "keeper") if number < 2 else (f"Round {number}.", "guard")
        entry = {"type": "diary_entry", "agent": agent, "filed_at": f"2025-02-01T12:{number:02}:00"}
        yield f"diary_round_{number}", text, filed("rounds", "diary", **entry)
    for number in range(SMALL_WINGS):
        yield f"drawer_plot_{number}", f"Plot {number}.", filed(f"plot-{number:04}", "soil")


def add_drawers(palace):
    from mempalace.palace import get_collection

    ids, documents, metadatas = map(list, zip(*drawers(), strict=True))
    chance = random.Random(1)
    embeddings = [[chance.gauss(0, 1) for _ in range(384)] for _ in ids]
    get_collection(palace).upsert(
        ids=ids, documents=documents, metadatas=metadatas, embeddings=embeddings
    )


def add_facts(palace):
    from mempalace.knowledge_graph import KnowledgeGraph

    path = Path(palace, "knowledge_graph.sqlite3")
    graph = KnowledgeGraph(str(path))
    graph.add_triple(HTML_AGENT, "<i>wrote</i>", HTML_ROOM, source_drawer_id="drawer_html")
    graph.add_triple("rota", "retires", "pager", valid_from="2999-01-01")
    for fact, valid_from, valid_to in [
        ("otter eats trout", days_ago(20), None),
        ("otter eats eel", days_ago(400), days_ago(10)),
        ("otter eats crab", days_ago(5), None),
        ("otter eats carp", days_ago(-10), None),
        ("otter eats clam", days_ago(300), days_ago(-10)),
        ("lease covers barn", "2025-01-01", "9999-12-31"),
        ("lease covers moon", "9999-01-01", None),
        ("lease covers field", "2025-03-10T02:00:00Z", "2025-06-01"),
        (f"bus feeds {SERVICE}email", None, None),
        (f"bus monitors {SERVICE}email", None, None),
        (f"bus feeds {SERVICE}sms", None, None),
        (f"{SERVICE}sms falls_back_to {SERVICE}email", None, None),
        (f"{SERVICE}sms uses vault", None, None),
        (f"{SERVICE}email uses vault", None, None),
    ]:
        graph.add_triple(*fact.split(), valid_from=valid_from, valid_to=valid_to)
    for number in range(40):
        graph.add_entity(f"person-{number}")
    graph.close()
    days = [str(date(1995, 1, 1) + timedelta(days=number)) for number in range(ROTA_FACTS - 1)]
    with sqlite3.connect(path) as database:
        database.executemany(
            "INSERT INTO triples (id, subject, predicate, object, valid_from, valid_to) "
            "VALUES (?, 'rota', 'on_call', ?, ?, ?)",
            [(f"t_{day}", f"person-{number % 40}", day, day) for number, day in enumerate(days)],
        )


if __name__ == "__main__":
    add_drawers(sys.argv[1])
    add_facts(sys.argv[1])
