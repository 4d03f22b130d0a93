"""The gateway on an extended hub, against a stock hub that is called directly."""

from datetime import timedelta

from benchmarks.calls import after_a_write, asking, searching
from benchmarks.fill import FIRST_DAY, WINGS
from benchmarks.measure import WARM_UP, faster, in_turns, timing


def searches_after_a_write(stock, gateway, queries, count, targets=(None, None)):
    scopes = {"semantic": {}, "semantic, one wing": {"wing": WINGS[3]}}
    for (name, scope), target in zip(scopes.items(), targets, strict=True):
        theirs = after_a_write(stock, searching(stock, **scope))
        ours = after_a_write(gateway.hub, asking(gateway, "semantic", **scope))
        times = in_turns(queries.phrases(count), theirs, ours)
        yield faster(f"{name}, right after a write", *times, target)


def other_reads(stock, gateway, queries, count):
    def week(number):
        since = FIRST_DAY + timedelta(days=number * 7)
        return {"since": f"{since:%F}", "before": f"{since + timedelta(days=7):%F}"}

    def list_week(number):
        assert stock.call("list_drawers", **week(number))["drawers"]

    def ask_week(number):
        assert gateway.ask("temporal", kind="drawers", **week(number))["results"]

    def list_three_pages(wing):
        for offset in (0, 100, 200):
            stock.call("list_drawers", wing=wing, limit=100, offset=offset)

    sides = searching(stock), asking(gateway, "semantic")
    yield faster("semantic, quiet palace", *in_turns(queries.phrases(count), *sides), 5)
    sides = searching(stock, candidate_strategy="union"), asking(gateway, "verbatim")
    yield faster("verbatim, 3 to 6 words", *in_turns(queries.phrases(count), *sides), 8)
    weeks = range(WARM_UP + 4)  # the baseline takes seconds for each
    yield faster("drawers of one week", *in_turns(weeks, timing(list_week), timing(ask_week)), 100)
    sides = timing(list_three_pages), asking(gateway, "wake-up", "wing")
    yield faster("wake-up of one wing", *in_turns(WINGS, *sides), 5)
