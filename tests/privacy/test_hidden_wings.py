"""To a limited caller, two palaces that differ only in hidden wings are the same palace."""

import json
import math
import random
from concurrent.futures import ThreadPoolExecutor
from difflib import unified_diff
from itertools import cycle

import pytest

from app.modes.catalog import MODES
from tests.privacy.callers import LIMITS
from tests.privacy.questions import questions
from tests.privacy.seed import HIDDEN_WORD


@pytest.fixture(autouse=True)
def no_deadline_of_a_modes_own(monkeypatch):
    for mode in MODES.values():
        monkeypatch.setattr(mode.request, "max_seconds", math.inf)


def answers_from_both(palaces, limit, mode, count):
    """For each generated question: how it was asked, and its pages from each palace."""
    palaces.start_all()
    names = ("first", "second" if limit == "private" else "third")
    callers = [palaces.caller(name, **LIMITS.get(limit, {})) for name in names]
    chance = random.Random(f"{mode} {limit} {count}")
    over_mcp = cycle([limit == "header", limit != "header"])  # so one question each covers both
    with ThreadPoolExecutor() as pool:
        for arguments in questions(MODES[mode], palaces.ids, chance, count):
            asked = mode, arguments, next(over_mcp) and bool(MODES[mode].tools)
            one, other = [pool.submit(caller.pages, *asked) for caller in callers]
            yield asked, one.result(), other.result()


def questions_to_ask(palaces, mode):
    """Fewer on a stock hub, and fewest where it embeds a query, which it does for every wing."""
    if palaces.is_extended:
        return 10
    return 1 if "query" in MODES[mode].request.model_fields else 4


def difference(one, other):
    lines = (json.dumps(pages, indent=1).splitlines() for pages in (one, other))
    return "\n".join(unified_diff(*lines, lineterm=""))


def assert_same_answers(palaces, limit, mode, count):
    """Even in order, though the core is free to rank differently a call that names no wing."""
    statuses = set()
    for asked, one, other in answers_from_both(palaces, limit, mode, count):
        assert one == other, f"{asked}\n{difference(one, other)}"
        assert HIDDEN_WORD not in json.dumps(one), asked
        statuses |= {page["status"] for page in one}
    # Two equal failures would prove nothing.
    assert "ok" in statuses and statuses <= {"ok", 400, 403, 404, 422}


@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("mode", MODES)
def test_a_limited_caller_gets_the_same_from_both(palaces, mode, limit):
    assert_same_answers(palaces, limit, mode, questions_to_ask(palaces, mode))


@pytest.mark.thorough
@pytest.mark.parametrize("limit", LIMITS)
@pytest.mark.parametrize("mode", MODES)
def test_a_limited_caller_gets_the_same_for_many_more_questions(palaces, mode, limit):
    assert_same_answers(palaces, limit, mode, 5 * questions_to_ask(palaces, mode))


@pytest.mark.parametrize("mode", [name for name, mode in MODES.items() if mode.reads])
def test_an_unlimited_caller_can_tell_them_apart(palaces, mode):
    """If this fails for a new mode, give seed.py something that the mode reads."""
    assert any(one != other for _, one, other in answers_from_both(palaces, None, mode, count=40))
