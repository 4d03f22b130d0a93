"""Where the core cut a document decides nothing, and a date is true or null."""

import json
from collections import Counter

import pytest

from tests.end_to_end.documents.answers import (
    SHARES_THE_LIBRARY,
    continuous_text,
    counts_by,
    day_of,
    matches,
    paths,
)
from tests.end_to_end.documents.library import (
    CLONED_AT,
    DECISIONS,
    ERROR,
    LOG_DAYS,
    LONG_LINE,
    PLOT_DAYS,
    SECRET_LINE,
)
from tests.support.checks import codes, thorough
from tests.support.seed_cache import NEWEST_CORE, OLDEST_CORE

pytestmark = SHARES_THE_LIBRARY


@pytest.fixture(
    params=[
        NEWEST_CORE,
        OLDEST_CORE,
        thorough("3.9.0"),
        "pgvector",
    ]
)
def gateway(request, libraries):
    return libraries(request.param)


@pytest.mark.parametrize("line", [ERROR, LONG_LINE], ids=["conversation", "file"])
def test_a_line_that_was_cut_is_found_where_it_begins(gateway, line):
    answer = gateway.ask("verbatim", query=line)
    (found,) = answer["results"]
    ((start, end),) = found["spans"]
    (rest,) = gateway.ask("recall", ref=found["continues_in"])["results"]
    assert answer["complete"] and line not in found["text"] and line not in rest["text"]
    assert line.startswith(found["text"][start:end]) and line[-20:] in rest["text"]
    for sloppy in (line.upper(), line.replace("o", "0", 1)):
        near = gateway.ask("verbatim", query=sloppy, match="near")["results"]
        assert [one["ref"] for one in near] == [found["ref"]]
    assert gateway.ask("verbatim", query=line.upper())["results"] == []


def test_any_finds_a_phrase_across_a_cut(gateway):
    (found,) = gateway.ask("drawers", any=ERROR)["results"]
    assert found["continues_in"] and matches(gateway, ERROR) == 1
    assert paths(gateway.ask("documents", any=ERROR)["results"]) == ["login.jsonl"]
    assert matches(gateway, f"*{LONG_LINE[40:231]}*") == 1


def test_a_match_in_an_overlap_counts_once(gateway):
    parts = gateway.every("source", source_file="overlap.md")
    assert ["migraine" in part["text"] for part in parts] == [True, True]
    assert matches(gateway, "migraine", wing="cuts") == 1
    for mode, asked in (("verbatim", {"query": "migraine"}), ("drawers", {"any": "migraine"})):
        assert [one["ref"] for one in gateway.every(mode, wing="cuts", **asked)] == [
            parts[0]["ref"]
        ]


def test_a_replayed_turn_counts_once_on_its_first_day(gateway):
    assert counts_by(gateway, "day", any="ECONNRESET_77") == {"2025-04-01": 1}
    assert paths(gateway.every("verbatim", query="ECONNRESET_77")) == ["resumed0.jsonl"]
    assert matches(gateway, "ECONNRESET_77", source_file="resumed2.jsonl") == 1
    assert len(gateway.every("documents", any="ECONNRESET_77")) == 3


def test_any_matches_whole_words_and_their_plurals(gateway):
    wanted = {"Redis": 2, "redis*": 3, "*covered": 1, "covered": 0, "migraine": 1, "session": 1}
    assert {word: matches(gateway, word, wing="ops") for word in wanted} == wanted
    assert matches(gateway, "migraines", wing="health") == 12


def test_half_of_a_word_that_was_cut_is_no_word(gateway):
    first, _ = gateway.every("source", source_file="halves.md")
    assert first["text"].endswith(" redis")
    assert [matches(gateway, word, wing="cuts") for word in ("redis", "rediscovered")] == [0, 1]


def test_a_fresh_clone_has_only_the_dates_that_it_states(gateway):
    for drawer in gateway.every("drawers", wing="decisions"):
        source = drawer["source"]
        assert day_of(source) == DECISIONS[source["file"]][0]
        assert (source["date_source"] is None) == (source["authored_at"] is None)
        assert source["modified_at"][:19] == CLONED_AT.isoformat()[:19]
    answer = gateway.ask("drawers", wing="decisions", since="2025-06-01")
    assert paths(answer["results"]) == ["2025-09-02-streams.md", "0003-money.md"]
    assert codes(answer) == ["undated"]


@pytest.mark.parametrize(
    ("mode", "asked"),
    [
        ("drawers", {}),
        ("documents", {}),
        ("sample", {}),
        ("verbatim", {"query": "whale"}),
        ("semantic", {"query": "the whale has a detail"}),
    ],
)
def test_what_was_only_mined_this_week_is_not_of_this_week(gateway, mode, asked):
    answer = gateway.ask(mode, wing="decisions", since="7d", **asked)
    assert answer["results"] == [] and "undated" in codes(answer)
    assert gateway.ask(mode, wing="decisions", since="7d", clock="filed", **asked)["results"]


def test_each_entry_of_a_log_is_under_its_heading(gateway):
    months = Counter(f"{day:%Y-%m}" for day in LOG_DAYS)
    assert counts_by(gateway, "month", wing="log", any="rowed") == months
    for n in range(0, len(LOG_DAYS), 17):
        (found,) = gateway.every("verbatim", query=f"outing{n},")
        assert day_of(found["source"]) == str(LOG_DAYS[n])
        assert found["source"]["date_source"] == "heading"


def test_a_range_keeps_only_the_matches_under_its_headings(gateway):
    one_day = {"wing": "log", "since": str(LOG_DAYS[50]), "before": str(LOG_DAYS[51])}
    assert [matches(gateway, f"outing{n}", **one_day) for n in (49, 50, 51)] == [0, 1, 0]
    assert gateway.every("verbatim", query="outing51,", **one_day) == []
    listed = gateway.every("drawers", **one_day)
    assert listed and {day_of(one["source"]) for one in listed} == {str(LOG_DAYS[50])}


@pytest.mark.parametrize(("wing", "word"), [("log", "Rowed"), ("plot", "Weeded")])
def test_the_first_match_of_a_journal_is_the_first_in_the_order_asked_for(gateway, wing, word):
    days = LOG_DAYS if wing == "log" else PLOT_DAYS
    for order, day in (("newest", days[-1]), ("oldest", days[0])):
        for mode, asked in (("verbatim", {"query": word}), ("drawers", {"any": word})):
            (found,) = gateway.ask(mode, wing=wing, order=order, limit=1, **asked)["results"]
            assert day_of(found["source"]) == str(day), (mode, order)
        for asked in ({}, {"any": word}):
            (document,) = gateway.every("documents", wing=wing, order=order, **asked)
            assert day_of(document) == str(days[-1])
            (document,) = gateway.every("documents", wing=wing, before=str(days[51]), **asked)
            assert day_of(document) == str(days[50])


def test_a_briefing_has_the_latest_entries_of_a_journal(gateway):
    told = json.dumps(gateway.ask("wake-up", wing="plot", max_chars=3_000)["results"])
    assert f"bed{len(PLOT_DAYS) - 1}." in told and "bed0." not in told


def test_any_passes_over_a_wrapped_line_and_the_form_of_an_apostrophe(gateway):
    assert matches(gateway, "kim's compost heap", wing="plot") == matches(gateway, "warm") > 0
    assert codes(gateway.ask("verbatim", query="bed7. Kim's compost")) == ["query_relaxed"]


def test_a_year_of_notes_that_was_mined_today_has_twelve_months(gateway):
    months = {f"2025-{month:02}": 1 for month in range(1, 13)}
    assert counts_by(gateway, "month", wing="health", any="migraine") == months


def test_one_call_lists_the_decisions_and_which_still_hold(gateway):
    listed = gateway.ask("documents", wing="decisions")["results"]
    assert {
        one["short_path"]: (day_of(one), one["date_source"], one["title"], one["status"])
        for one in listed
    } == DECISIONS


def test_one_call_lists_the_sessions_that_touched_a_file(gateway):
    listed = gateway.ask("documents", source_kind="conversation", any="auth.py")["results"]
    assert [(one["title"], day_of(one), one["date_source"]) for one in listed] == [
        ("Rename the helper in auth.py please", "2025-06-12", "message"),
        ("Please fix the token check in auth.py", "2025-06-10", "message"),
    ]
    assert all("auth.py" in one["excerpt"]["text"] for one in listed)
    shy, login = gateway.ask("documents", source_kind="conversation", limit=2)["results"]
    assert shy["excerpt"]["text"].endswith("one test still fails.")
    assert login["excerpt"]["text"].endswith("the fix is merged.")


@pytest.mark.parametrize("name", ["novel.txt", "0001-queue.md"])
def test_a_listing_gives_the_parts_of_a_file_in_order(gateway, name):
    listed = gateway.every("drawers", source_file=name, order="oldest", limit=2)
    assert [one["source"]["part"] for one in listed] == list(range(1, len(listed) + 1))


@pytest.mark.parametrize("path", ["log/rowing.md", "decisions/novel.txt", "cuts/barge.md"])
def test_a_file_reads_as_one_text(gateway, path):
    original = (gateway.hub.home / path).read_text().strip()
    assert continuous_text(gateway, source_file=path, limit=3) == original


def test_a_wing_can_be_left_out_and_an_author_has_one_row(gateway):
    everything = counts_by(gateway, "wing")
    assert everything.pop("ops") and counts_by(gateway, "wing", wing="-ops") == everything
    authors = counts_by(gateway, "agent", wing="ops")
    assert sorted((name.lower(), count) for name, count in authors.items()) == [
        ("claude", 2),
        ("pi", 2),
    ]


def test_nothing_comes_from_a_withheld_drawer(gateway):
    answers = [
        gateway.every(mode, wing=["vault", "chats"], **asked)
        for mode, asked in [
            ("documents", {}),
            ("documents", {"any": "slip3"}),
            ("documents", {"query": "zanzibar plan"}),
            ("drawers", {}),
            ("count", {"group_by": "year"}),
        ]
    ]
    told = json.dumps(answers).lower()
    assert [
        one for one in ("zanzibar", "2019-0", "2018-0", '"2019"', '"2018"') if one in told
    ] == []
    (plan,) = gateway.every("documents", source_file="plan.md")
    assert (plan["title"], plan["status"], plan["tags"]) == ("plan.md", None, ["harbour"])
    assert (plan["authored_at"], plan["parts"]) == (None, 2)
    assert codes(gateway.ask("drawers", tag="zanzibar")) == ["unknown_tag"]
    assert gateway.every("drawers", wing="vault", before="2020-01-01") == []
    assert matches(gateway, "zanzibar") == 0


def test_no_phrase_is_matched_into_a_withheld_drawer(gateway):
    text = (gateway.hub.home / "vault/plan.md").read_text()
    secret_at, last_at = text.index(SECRET_LINE), text.index("slip0")
    for phrase in (text[600:790], text[600 : secret_at + 20], text[last_at - 150 : last_at + 30]):
        for match in ("exact", "near"):
            found = gateway.every("verbatim", query=phrase, match=match, wing="vault")
            assert [one for one in found if one["continues_in"] or one["score"] == 1] == []
        assert matches(gateway, f"*{phrase[:190]}*") == 0
    assert gateway.every("verbatim", query="is slow.\n\n> Rename the helper") == []
