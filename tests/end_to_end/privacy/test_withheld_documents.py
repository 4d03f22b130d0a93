"""An opted-out file or exchange, or a table of passwords, is withheld wherever mining cuts it."""

import json
import random
import string

import pytest

from tests.support.checks import assert_problem, codes, slow, texts, thorough, triples
from tests.support.processes import filled_by
from tests.support.rigs import every_drawer
from tests.support.seed_cache import NEWEST_CORE, OLDEST_CORE, python_with
from tests.support.writing import paragraphs, save, save_transcript

SECRET = "zanzibar"  # in every part of what has opted out
_chance = random.Random(3)
PASSWORDS = ["".join(_chance.choices(string.ascii_letters + "23456789#", k=14)) for _ in range(40)]
ROWS = [(f"site{n}.example.org", f"kim.{n}", password) for n, password in enumerate(PASSWORDS)]
TABLE = "| Site | User | Password |\n|---|---|---|\n" + "".join(
    f"| {' | '.join(row)} |\n" for row in ROWS
)
PUBLIC = {
    "before the table": "The ferry timetable comes before the table.",
    "after the table": "The harbour dues come after the table.",
    "first exchange": "The kiln is lit on Mondays, before any opt-out.",
    "next exchange": "The glaze dries overnight, after the opt-out.",
    "last exchange": "The shelves are stacked at the very end.",
}


def _cut_after(announcement, password):
    """A reply whose exchange the core cuts between the two."""
    filler = "." * (800 - len("> What do I need for the router?\n ") - len(announcement))
    return f"{filler} {announcement}{password} and nothing else is needed."


def _write(home):
    notes, chats = home / "notes", home / "chats"
    save(notes / "diary.md", f"[no-memory]\n{paragraphs(SECRET, 7)}")
    save(notes / "windows.txt", f"\ufeff[No-Memory]\r\n{paragraphs(SECRET, 4)}")
    filler = paragraphs("ferry", 3)
    save(
        notes / "logins.md",
        f"{PUBLIC['before the table']}\n\n{filler}\n\n{TABLE}\n{filler}\n\n"
        + PUBLIC["after the table"],
    )
    save(notes / "export.csv", "name,username,password\n" + "\n".join(map(",".join, ROWS)))
    rows = ",\n\n-- One more\n".join(map(repr, ROWS))
    save(notes / "seed.sql", f"INSERT INTO logins (site, name, password) VALUES\n{rows};\n")
    long = paragraphs(SECRET, 4)
    save_transcript(
        chats / "session.jsonl",
        *("When is the kiln lit this week?", PUBLIC["first exchange"]),
        f"[no-memory]\n{long}",
        f"{long}\n\nYou wrote:\n\n> the {SECRET} line you pasted\n> and a {SECRET} end\n\n{long}",
        *("How long does the glaze take to dry?", PUBLIC["next exchange"]),
        *("Please list the logins that you have.", f"Here they are.\n\n{TABLE}"),
        *(
            "What do I need for the router?",
            _cut_after("The password for the router is ", "hunter22"),
        ),
        *("And what is left to do today?", PUBLIC["last exchange"]),
    )


def _fill(hub):
    hub.write("mine", source=str(hub.home / "notes"), wing="notes")
    hub.write("mine", source=str(hub.home / "chats"), mode="convos", wing="chats")
    hub.add("notes", "only_secrets", f"[no-memory]\nThe {SECRET} room.")
    hub.add("chats", "only_secrets", f"[no-memory]\nThe other {SECRET} room.")
    hub.add("notes", "plans", "A visible plan.", source_file="/work/plan.md")
    hub.add("notes", "plans", f"[no-memory]\nA {SECRET} plan.", source_file="/own/plan.md")
    hub.add("notes", "plans", "POSTGRES_PASSWORD=Tulip2931xq", source_file="/srv/live.env")
    checkpoint = f"CHECKPOINT:2025-03-01|session:a|msgs:2|recent:hello|[no-memory]\n{SECRET}|bye"
    hub.write("diary_write", agent_name="claude", entry=checkpoint, wing="chats")


@pytest.fixture(
    scope="module",
    params=[
        ("extended", NEWEST_CORE),
        slow(("stock", NEWEST_CORE)),
        ("extended", OLDEST_CORE),
        thorough(("stock", OLDEST_CORE)),
        thorough(("stock", "3.9.0")),
    ],
    ids="-".join,
)
def gateway(request, rigs, tmp_path_factory):
    kind, core = request.param
    home = tmp_path_factory.mktemp("documents")
    _write(home)
    with (
        filled_by(_fill, home, extended=kind == "extended", python=python_with(core)) as hub,
        rigs.gateway(hub) as gateway,
    ):
        yield gateway.with_its_index()


def leaks(answer):
    return [secret for secret in (SECRET, "hunter22", *PASSWORDS) if secret in json.dumps(answer)]


def without_stamp(answer):
    return {key: value for key, value in answer.items() if key != "provenance"}


@pytest.mark.parametrize("mode", ["verbatim", "semantic", "count", "sample", "drawers"])
def test_a_right_guess_at_a_password_gets_the_same_answer_as_a_wrong_one(gateway, mode):
    name = "query" if mode in ("verbatim", "semantic") else "any"
    right, wrong = (
        without_stamp(gateway.ask(mode, source_file="live.env", **{name: guess}))
        for guess in ("PASSWORD=Tu", "PASSWORD=Tx")
    )
    absent = without_stamp(gateway.ask(mode, source_file="none.env", **{name: "PASSWORD=Tu"}))
    assert right == wrong and json.dumps(right) == json.dumps(absent).replace("none.", "live.")


def test_a_listing_has_nothing_of_them_and_all_that_surrounds_them(gateway):
    listed = gateway.every("drawers", limit=100)
    assert leaks(listed) == []
    assert [name for name, text in PUBLIC.items() if text not in json.dumps(listed)] == []


@pytest.mark.parametrize("query", [f"the {SECRET} has a detail", "site31.example.org kim.31"])
@pytest.mark.parametrize(
    ("mode", "more"), [("semantic", {}), ("semantic", {"ranking": "hub"}), ("wake-up", {})]
)
def test_no_search_finds_them(gateway, mode, more, query):
    answer = gateway.ask(mode, query=query, **more)
    assert answer["results"] and leaks(answer["results"]) == []
    assert gateway.ask("verbatim", query=query[:12])["results"] == []


def test_each_of_their_drawers_is_withheld_by_its_id(gateway):
    ids = [one["drawer_id"] for one in every_drawer(gateway.hub)]
    secret = [one for one in ids if leaks(gateway.hub.call("get_drawer", drawer_id=one))]
    assert len(secret) > 25
    for drawer_id in secret[::3]:  # alone, so that nothing is known of its file
        assert_problem(gateway.get("recall", ref=drawer_id), 403, "withheld")
    assert_problem(gateway.get("recall", ref=secret), 403, "withheld")


def test_reading_the_file_leaves_a_gap(gateway):
    answer = gateway.ask("source", source_file="logins.md")
    assert leaks(answer) == [] and codes(answer) == ["withheld"]
    assert PUBLIC["after the table"] in texts(answer)[-1]


def test_they_leave_no_trace_in_names_or_else_the_status_says_so(gateway):
    gaps = gateway.ask("status")["results"][0]["access"]["gaps"]
    if not gateway.hub.extended:
        assert "The names and counts of wings and rooms include withheld drawers." in gaps
        return
    assert gaps == []
    for mode, asked in (("wings", {}), ("tunnels", {}), ("drawers", {"room": "only_secret"})):
        assert "only_secrets" not in json.dumps(gateway.ask(mode, **asked))
    (plan,) = gateway.ask("drawers", room="plans")["results"]
    assert plan["source"]["short_path"] == "plan.md"


def test_a_fact_from_opted_out_text_is_withheld_or_else_the_status_says_so(gateway):
    hub = gateway.hub
    if not hub.extended:
        gaps = gateway.ask("status")["results"][0]["access"]["gaps"]
        assert "A fact is served even if its source is marked [no-memory]." in gaps
        return
    later_part = next(
        one["drawer_id"]
        for one in every_drawer(hub)
        if one["metadata"].get("source_file") == "diary.md" and one["metadata"]["chunk_index"] == 2
    )
    public = hub.add("notes", "facts", "Kim works at the harbour.")
    job = {"subject": "Kim", "predicate": "works_at"}
    ended = {"valid_from": "2020-01-01", "valid_to": "2021-01-01"}
    hub.write("kg_add", **job, object="harbour", source_drawer_id=public, **ended)
    hub.write("kg_add", **job, object=SECRET, source_drawer_id=later_part, valid_from="2021-01-01")
    hub.write("kg_supersede", **job, old_object=SECRET, new_object=f"{SECRET} too")
    ref, path = f"mempalace:notes/general/{later_part}", str(hub.home / "notes" / "diary.md")
    hub.write("kg_add", subject="Kim", predicate="by_ref", object=SECRET, source_drawer_id=ref)
    hub.write("kg_add", subject="Kim", predicate="by_file", object=SECRET, source_file=path)
    assert triples(gateway.ask("entity", entity="Kim")["results"]) == [
        ("Kim", "works_at", "harbour")
    ]
    assert gateway.ask("count", kind="facts")["results"][0]["matches"] == 1
    assert gateway.ask("semantic", query="where does Kim work")["facts"] == []
    assert gateway.ask("recall", ref=public)["results"][0]["superseded_by"] is None
    assert leaks(gateway.ask("entity", entity="zanzibat")) == []
