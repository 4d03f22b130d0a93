"""`make bench`: the gateway on an extended hub, against a stock hub that is called directly.

Each side has its own copy of the palace. They take turns query by query, so that both meet the
same load, and neither sees a query twice.
"""

import argparse
import itertools
import random
import re
import threading
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from statistics import median

import psutil

from app.hub.withholding import Withholding
from benchmarks import palaces
from benchmarks.fill import FIRST_DAY, WINGS, rows
from benchmarks.measure import hardware, p95, table, timed, verdict
from tests.support.processes import Gateway, Hub

LARGE, SMALL = 100_000, 10_000
WARM_UP = 3
COMPARED = 50
MEMORY_LIMIT_MB = 150


class Queries:
    """Phrases of 3 to 6 words from the palace's own text."""

    def __init__(self, drawers):
        self._texts = [text for _, text, _ in rows(drawers)]
        self._random = random.Random(drawers)
        self._used = set()

    def phrase(self):
        while True:
            words = self._random.randint(3, 6)
            pattern = rf"\b[A-Za-z]\S*(?: \S+){{{words - 1}}}"
            found = re.findall(pattern, self._random.choice(self._texts))
            if (
                found
                and len(phrase := self._random.choice(found)) < 200
                and phrase not in self._used
            ):
                self._used.add(phrase)
                return phrase

    def phrases(self, count):
        return [self.phrase() for _ in range(count + WARM_UP)]

    def long_passage(self):
        start = self._random.randrange(len(self._texts) - 100)
        return "".join(self._texts[start : start + 100])[:10_000]


@contextmanager
def hub_on(palace, *, extended):
    with palaces.copy_of(palace) as home, Hub(home, extended=extended) as hub:
        yield hub


@contextmanager
def gateway_on(palace, *, extended):
    with hub_on(palace, extended=extended) as hub, Gateway(hub.home, hub) as gateway:
        yield gateway


def compare(name, items, baseline, ours, target=None, *, at_most=False):
    pairs = [(timed(baseline, item), timed(ours, item)) for item in items][WARM_UP:]
    theirs, mine = zip(*pairs, strict=True)
    speed_up = median(theirs) / median(mine)
    if at_most:
        ratio, goal = (
            f"{1 / speed_up:.2f}x the time",
            f"{target}x: {verdict(1 / speed_up <= target)}",
        )
    else:
        ratio = f"{speed_up:.1f}x faster"
        goal = f"{target}x: {verdict(speed_up >= target)}" if target else "none"
    times = (f"{median(side):.1f} / {p95(side):.1f}" for side in (theirs, mine))
    return [name, *times, ratio, goal]


def searching(hub, **more):
    def search(query):
        assert hub.call("search", query=query, **more)["results"]

    return search


def asking(gateway, mode, **more):
    def ask(query):
        answer = gateway.ask(mode, query=query, **more)
        assert answer["complete"] and answer["results"], (query, answer["notices"])

    return ask


def compare_on_filled(drawers, stock, gateway, queries, count):
    def target(ratio):
        return ratio if drawers == LARGE else None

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

    def wake_up(wing):
        assert gateway.ask("wake-up", wing=wing)["results"]

    size, wing = f", {drawers:,}", WINGS[3]
    cases = [
        ("semantic", searching(stock), asking(gateway, "semantic"), 5),
        (
            "semantic, one wing",
            searching(stock, wing=wing),
            asking(gateway, "semantic", wing=wing),
            2,
        ),
        (
            "verbatim exact, 3 to 6 words",
            searching(stock, candidate_strategy="union"),
            asking(gateway, "verbatim"),
            8,
        ),
    ]
    for name, baseline, ours, ratio in cases:
        yield compare(name + size, queries.phrases(count), baseline, ours, target(ratio))
    weeks = range(WARM_UP + max(count // 5, 2))  # the baseline takes seconds for each
    yield compare("drawers of one week" + size, weeks, list_week, ask_week, target(100))
    yield compare("wake-up" + size, WINGS, list_three_pages, wake_up, target(5))


def beside_worst_needles(gateway, queries, count):
    """One caller's semantic searches, while another loops a needle that is slow to look for."""
    absent = (chr(0x4E00 + n) + chr(0x9F00 - n) for n in itertools.count())
    needles = {
        "absent, two characters": lambda: {"query": next(absent)},
        "very common": lambda: {"query": "self", "limit": 100},
        "10,000 characters": lambda: {"query": queries.long_passage()},
        "mostly indentation": lambda: {"query": " " * 16 + "return None", "limit": 100},
        "near, five letters": lambda: {"query": "redsi", "match": "near"},
    }

    def search_times():
        return [timed(asking(gateway, "semantic"), query) for query in queries.phrases(count)]

    def loop(needle, done, own_times):
        while not done.is_set():
            own_times.append(timed(lambda given: gateway.ask("verbatim", **given), needle()))

    for name, needle in needles.items():
        alone = median(search_times())
        done, own_times = threading.Event(), []
        looping = threading.Thread(target=loop, args=(needle, done, own_times))
        looping.start()
        try:
            beside = median(search_times())
        finally:
            done.set()
            looping.join()
        times = (f"{ms:.1f}" for ms in (median(own_times), alone, beside))
        yield [name, *times, f"{beside / alone:.2f}x", f"3x: {verdict(beside / alone <= 3)}"]


def equal_rankings(stock, extended, queries):
    """How many searches give the very same reply on both hubs."""
    filters = itertools.cycle([{}, {"wing": WINGS[3]}])
    searches = [{"query": queries.phrase()} | next(filters) for _ in range(COMPARED)]
    return sum(stock.call("search", **s) == extended.call("search", **s) for s in searches)


def withheld_files(drawers):
    withholding = Withholding([], enabled=True)
    hidden = (metadata for _, text, metadata in rows(drawers) if withholding.hides(text))
    return Counter(metadata["source_file"].rpartition("/")[2] for metadata in hidden)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=60, help="for each row")
    count = parser.parse_args().queries
    built = {drawers: palaces.filled(drawers) for drawers in (LARGE, SMALL)}
    mined = palaces.mined()

    speed, memory_mb = [], {}
    for drawers, palace in built.items():
        queries = Queries(drawers)
        with hub_on(palace, extended=False) as stock, gateway_on(palace, extended=True) as gateway:
            speed += compare_on_filled(drawers, stock, gateway, queries, count)
            memory_mb[drawers] = psutil.Process(gateway.process.pid).memory_info().rss / 1e6
            if drawers == LARGE:
                equal = equal_rankings(stock, gateway.hub, queries)
                neighbours = list(beside_worst_needles(gateway, queries, count))
    # Both hubs fresh, since one that has been running for a while searches faster.
    large = built[LARGE]
    with hub_on(large, extended=False) as stock, gateway_on(large, extended=False) as gateway:
        name = f"semantic, gateway on a stock hub, {LARGE:,}"
        sides = searching(stock), asking(gateway, "semantic")
        speed.append(compare(name, queries.phrases(count), *sides, 1.15, at_most=True))
    with hub_on(mined, extended=False) as stock, gateway_on(mined, extended=True) as gateway:
        name = f"semantic, mined palace of {stock.call('status')['total_drawers']:,}"
        sides = searching(stock), asking(gateway, "semantic")
        speed.append(compare(name, queries.phrases(count), *sides, 2))

    print(f"\n{hardware()}. Milliseconds, as median / p95.")
    print("The large palaces have stand-in vectors: their ranking means nothing.\n")
    print(table(["Work, drawers", "Stock hub", "Gateway", "Ratio", "Target"], speed), end="\n\n")
    header = [
        "Looped needle",
        "Its own time",
        "Search alone",
        "Search beside it",
        "Ratio",
        "Target",
    ]
    print(table(header, neighbours), end="\n\n")
    sizes = ", ".join(f"{mb:.0f} MB at {drawers:,} drawers" for drawers, mb in memory_mb.items())
    met = verdict(max(memory_mb.values()) < MEMORY_LIMIT_MB)
    print(f"Gateway's resident memory: {sizes}. Under {MEMORY_LIMIT_MB} MB: {met}.")
    print(f"Same hits, order and scores as the stock hub: {equal} of {COMPARED} searches.")
    hidden = withheld_files(LARGE)
    print(f"Withheld: {hidden.total()} of {LARGE:,} drawers, from {dict(hidden)}.")


if __name__ == "__main__":
    main()
