"""A caller gets the same answers as on a palace where what is hidden or withheld never existed."""

import json
import math
import random
from difflib import unified_diff
from itertools import cycle

import pytest

from app.modes.all_modes import MODES
from app.web.core_dialect.core_tools import CORE_TOOLS
from tests.end_to_end.privacy.callers import LIMITS
from tests.end_to_end.privacy.questions import QUERIES, core_questions, questions
from tests.end_to_end.privacy.write_paths import HIDDEN_WORD
from tests.support.checks import slow, thorough
from tests.support.seed_cache import NEWEST_CORE, OLDEST_CORE
from tests.support.writing import paragraphs, save


@pytest.fixture(autouse=True)
def no_deadline_of_a_modes_own(monkeypatch):
    for mode in MODES.values():
        monkeypatch.setattr(mode.request, "max_seconds", math.inf)


def assert_same(asked, one, other):
    lines = (json.dumps(pages, indent=1).splitlines() for pages in (one, other))
    assert one == other, "\n".join([str(asked), *unified_diff(*lines, lineterm="")])
    assert HIDDEN_WORD not in json.dumps(other), asked


def answers_from_both(palaces, limit, mode, count, names=("bare", "whole"), **settings):
    """For each generated question: how it was asked, and its pages from each palace."""
    callers = [palaces.limited_caller(name, limit, **settings) for name in names]
    chance = random.Random(f"{mode} {limit} {count}")
    over_mcp = cycle([limit == "header", limit != "header"])  # so one question each covers both
    for arguments in questions(MODES[mode], palaces.ids, chance, count):
        if names[1].endswith("-mining"):
            arguments.pop("ranking", None)  # the core's own search would wait for the mine
        asked = mode, arguments, next(over_mcp) and bool(MODES[mode].tools)
        yield asked, *(caller.pages(*asked) for caller in callers)


def questions_to_ask(palaces, mode):
    """Fewer on a stock hub, and fewest where it embeds a query, which it does for every wing."""
    if palaces.is_extended:
        return 12
    return 1 if "query" in MODES[mode].request.model_fields else 3


@pytest.mark.parametrize("times", [1, pytest.param(8, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("palaces", ["extended", slow(NEWEST_CORE), OLDEST_CORE], indirect=True)
def test_a_limited_caller_gets_the_same_from_both(palaces, mode, times):
    statuses = set()
    for limit in LIMITS:
        count = times * questions_to_ask(palaces, mode)
        for asked, bare, whole in answers_from_both(palaces, limit, mode, count):
            assert_same((limit, asked), bare, whole)
            statuses |= {page["status"] for page in whole}
    # Two equal failures would prove nothing.
    assert "ok" in statuses and statuses <= {"ok", 400, 403, 404, 422}


@pytest.mark.parametrize("times", [1, pytest.param(8, marks=pytest.mark.thorough)])
@pytest.mark.parametrize("mode", MODES)
def test_withheld_drawers_and_a_running_mine_tell_nothing_either(while_mining, mode, times):
    """The mine has emptied a withheld file in a visible wing."""
    palaces = while_mining
    for limit in LIMITS:
        names = "bare", "secretive-mining"
        for asked, bare, other in answers_from_both(palaces, limit, mode, 6 * times, names):
            if mode == "status" and other[0]["status"] == "ok":
                other[0]["results"][0]["hub"]["busy"] = False
            assert_same((limit, asked), bare, other)


def core_answers(palaces, limit, tool, count, names=("bare", "whole")):
    callers = [palaces.limited_caller(name, limit) for name in names]
    chance, name = random.Random(f"{tool} {limit}"), tool.removeprefix("mempalace_")
    for arguments in core_questions(CORE_TOOLS[tool], palaces.ids, chance, count):
        yield (limit, tool, arguments), *(caller.call_core(name, arguments) for caller in callers)


@pytest.mark.parametrize("tool", CORE_TOOLS)
@pytest.mark.parametrize("palaces", ["extended", thorough(NEWEST_CORE)], indirect=True)
def test_so_does_a_program_written_for_the_core(palaces, tool):
    count = 8 if palaces.is_extended else 2
    answers = [one for limit in LIMITS for one in core_answers(palaces, limit, tool, count)]
    for answer in answers:
        assert_same(*answer)
    assert any("error" not in whole or "partial" in whole for *_, whole in answers)


@pytest.mark.parametrize("tool", CORE_TOOLS)
def test_such_a_program_learns_nothing_withheld_though_it_would_show(while_mining, tool):
    for answer in core_answers(while_mining, "private", tool, 8, ("bare", "secretive-mining")):
        assert_same(*answer)
    assert any(bare != whole for _, bare, whole in core_answers(while_mining, None, tool, 200))


@pytest.fixture(scope="module")
def while_mining(palaces_behind):
    palaces = palaces_behind("extended", NEWEST_CORE)
    hub = palaces.hub("secretive-mining")
    file = save(hub.home / "more" / "notes.md", f"[no-memory]\n{paragraphs(HIDDEN_WORD, 3)}")
    hub.write("mine", source=str(file.parent), wing="work-api")
    palaces.limited_caller("secretive-mining", "private").ask("wings")
    save(file, f"[no-memory]\n{paragraphs(HIDDEN_WORD, 4)}")
    with hub.mining(source=str(file.parent), wing="work-api"):
        yield palaces


@pytest.mark.parametrize("mode", [name for name, mode in MODES.items() if mode.reads])
def test_nor_does_a_palace_that_is_loading(extended_palaces, mode, monkeypatch):
    """A limited caller is told to wait. One with no limits sees the hidden wings, so for them the
    two palaces differ only in what is withheld."""
    monkeypatch.setattr("app.hub.hub_connection.WAITING_SHARE", 0)  # the catalog never comes
    names = "whole-loading", "secretive-loading"
    for asked, one, other in answers_from_both(extended_palaces, "token", mode, 1, names):
        assert one == other and other[0]["status"] in (503, 422, "unavailable"), asked
    for asked, one, other in answers_from_both(extended_palaces, None, mode, 3, names):
        served = json.dumps([page.get("results") for page in other])
        assert "opted out" not in served and "no-memory" not in served
        is_cores_order = mode in ("semantic", "wake-up") and "query" in asked[1]
        shows_gap = mode == "source" and '"withheld"' in json.dumps(other)
        if not (is_cores_order or shows_gap):
            assert one == other, asked


@pytest.mark.parametrize("mode", [name for name, mode in MODES.items() if mode.reads])
def test_an_unlimited_caller_can_tell_them_apart(extended_palaces, mode):
    """If this fails for a new mode, give seed.py something that the mode reads."""
    answers = answers_from_both(extended_palaces, None, mode, count=40)
    assert any(bare != whole for _, bare, whole in answers)


def test_what_a_search_adds_to_its_results_tells_nothing_either(extended_palaces):
    """Each addition must occur, and must differ for a caller who sees the hidden wings."""

    def additions(caller):
        pages = [caller.answer("semantic", {"query": query, "limit": 10}) for query in QUERIES]
        drawers = [drawer for page in pages for drawer in page["results"]]
        return {
            "facts": [page["facts"] for page in pages],
            "weak_match": ["weak_match" in str(page["notices"]) for page in pages],
            **{key: [drawer[key] for drawer in drawers] for key in ("later", "superseded_by")},
        }

    callers = ("bare", None), ("whole", "private"), ("whole", None)
    bare, limited, whole = (additions(extended_palaces.limited_caller(*one)) for one in callers)
    assert_same("semantic", bare, limited)
    assert [name for name in bare if not any(bare[name]) or bare[name] == whole[name]] == []
