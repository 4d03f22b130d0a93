"""`make bench`: speed and memory, as ratios within one run. docs/performance.md has the method."""

import argparse
import sys
import time
from collections import Counter
from contextlib import ExitStack, contextmanager

import psutil

from app.palace.withholding import Withholding
from benchmarks import against_stock, palaces, under_load
from benchmarks.calls import asking, searching
from benchmarks.fill import WINGS, rows
from benchmarks.like_reads import against_like_reads
from benchmarks.measure import HEADER, WARM_UP, faster, hardware, in_turns, slower, table, verdict
from benchmarks.queries import Queries
from tests.support.processes import Gateway, Hub
from tests.support.release import released_gateway, released_hub

LARGE, SMALL = 100_000, 10_000
CPU_SAMPLES, REQUESTS_PER_SAMPLE = 5, 300
GATEWAY_MB, INDEX_MB, INDEX_READY_S = 150, 300, 60
MOST_WITHHELD = 0.002
FOOTPRINT_HEADER = ["", "Measured", "Target"]


@contextmanager
def stock_hub_on(palace):
    with palaces.copy_of(palace) as home, Hub(home) as hub:
        yield hub


@contextmanager
def gateway_on(palace, *, extended=True):
    """Gives it once the index is ready, and with how many seconds that took from the start."""
    with palaces.copy_of(palace) as home, ExitStack() as running:
        started = time.monotonic()
        hub = running.enter_context(Hub(home, extended=extended))
        gateway = running.enter_context(Gateway(home, hub)).with_its_index()
        yield gateway, time.monotonic() - started


def resident_mb(server):
    process = psutil.Process(server.process.pid)
    return sum(one.memory_info().rss for one in [process, *process.children(recursive=True)]) / 1e6


def show(title, found, header=HEADER):
    print(f"\n{title}\n\n{table(header, list(found))}", flush=True)


def footprint(stock, gateway, ready_s, queries):
    """Measure before any write: after one, a stock hub keeps dropping and loading its vectors."""
    in_turns(queries.phrases(10), searching(stock), asking(gateway, "semantic"))
    added, own = resident_mb(gateway.hub) - resident_mb(stock), resident_mb(gateway)
    yield (
        "Extended hub, over a stock one",
        f"{added:.0f} MB",
        f"{INDEX_MB}: {verdict(added <= INDEX_MB)}",
    )
    yield (
        "From its start to a ready index",
        f"{ready_s:.0f} s",
        f"{INDEX_READY_S}: {verdict(ready_s <= INDEX_READY_S)}",
    )
    yield "Gateway", f"{own:.0f} MB", f"{GATEWAY_MB}: {verdict(own <= GATEWAY_MB)}"


def cpu_for_a_recall(gateway, queries):
    process = psutil.Process(gateway.process.pid)

    def cpu_ms(paths):
        before = sum(process.cpu_times()[:2])
        for path in paths:
            gateway.http.get(path).raise_for_status()
        return (sum(process.cpu_times()[:2]) - before) * 1000 / len(paths)

    def recalls(_):
        return cpu_ms([f"/v1/recall?ref={one}" for one in queries.drawer_ids(REQUESTS_PER_SAMPLE)])

    samples = range(WARM_UP + CPU_SAMPLES)
    times = in_turns(samples, lambda _: cpu_ms(["/healthz"] * REQUESTS_PER_SAMPLE), recalls)
    return slower("gateway's CPU for a recall; for `/healthz`", *times, 6)


def against_the_release(palace, gateway):
    with (
        palaces.copy_of(palace) as home,
        released_hub(home) as hub,
        released_gateway(home, hub) as released,
    ):
        sides = (asking(one, "wake-up", "wing") for one in (released, gateway))
        yield faster("wake-up with no wing", *in_turns([None] * (WARM_UP + 10), *sides), 10)
        sides = (asking(one, "drawers", "wing", limit=100) for one in (released, gateway))
        yield faster("a page of 100 drawers", *in_turns(WINGS, *sides), 1)


def on_the_large_palace(count, parts):
    palace, queries = palaces.furnished(LARGE), Queries(LARGE)
    size = f"{LARGE:,} drawers and {palaces.FACTS:,} facts"
    with gateway_on(palace) as (gateway, ready_s):
        if "stock" in parts:
            with stock_hub_on(palace) as stock:
                show("Footprint", footprint(stock, gateway, ready_s, queries), FOOTPRINT_HEADER)
                found = [*against_stock.other_reads(stock, gateway, queries, count)]
                found += against_stock.searches_after_a_write(
                    stock, gateway, queries, count, (8, 10)
                )
                show(f"Against a stock hub, at {size}", found)
        if "release" in parts:
            show("Against the first release", against_the_release(palace, gateway))
        if "like" in parts:
            found = [
                *against_like_reads(gateway, queries, count),
                cpu_for_a_recall(gateway, queries),
            ]
            show("Against a like read", found)
        if "load" in parts:
            found = [*under_load.beside_greedy_callers(gateway, queries, count)]
            found += under_load.after_writes_and_replays(gateway, count)
            found += under_load.during_a_mine(gateway, queries, count)
            show("Against the same gateway left alone", found)
            print(f"\nThe gateway has grown to {resident_mb(gateway):.0f} MB.")


def on_smaller_palaces(count):
    queries = Queries(SMALL)
    palace = palaces.filled(SMALL)
    with stock_hub_on(palace) as stock, gateway_on(palace) as (gateway, ready_s):
        show("Footprint", footprint(stock, gateway, ready_s, queries), FOOTPRINT_HEADER)
        found = against_stock.searches_after_a_write(stock, gateway, queries, count)
        show(f"Against a stock hub, at {SMALL:,} drawers", found)
    with stock_hub_on(palaces.mined()) as stock, gateway_on(palaces.mined()) as (gateway, _):
        times = in_turns(queries.phrases(count), searching(stock), asking(gateway, "semantic"))
        title = f"Against a stock hub, at {stock.call('status')['total_drawers']:,} mined drawers"
        show(title, [faster("semantic, quiet palace", *times, 2)])


def on_a_stock_hub(count):
    palace = palaces.filled(LARGE)
    with stock_hub_on(palace) as stock, gateway_on(palace, extended=False) as (gateway, _):
        sides = searching(stock), asking(gateway, "semantic")
        times = in_turns(Queries(LARGE).phrases(count), *sides)
        show("A gateway in front of a stock hub", [slower("semantic", *times, 1.15)])


def count_withheld():
    withholding = Withholding([], enabled=True)
    hidden = (metadata for _, text, metadata in rows(LARGE) if withholding.hides(text))
    files = Counter(metadata["source_file"].rpartition("/")[2] for metadata in hidden)
    goal = f"At most {MOST_WITHHELD:.1%}: {verdict(files.total() <= MOST_WITHHELD * LARGE)}"
    print(f"\nWithheld: {files.total()} of {LARGE:,} drawers, from {dict(files)}. {goal}.")


def main():
    parts = ("stock", "release", "like", "load", "small", "plain", "withheld")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=40, help="for each row")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, help="these tables")
    options = parser.parse_args()
    if options.queries < 2:
        sys.exit("--queries must be at least 2")
    print(f"{hardware()}. Milliseconds, as median / p95.")
    if {"stock", "release", "like", "load"}.intersection(options.only):
        on_the_large_palace(options.queries, options.only)
    if "small" in options.only:
        on_smaller_palaces(options.queries)
    if "plain" in options.only:
        on_a_stock_hub(options.queries)
    if "withheld" in options.only:
        count_withheld()


if __name__ == "__main__":
    main()
