"""The gateway beside a mine, a write or a greedy caller, against the same gateway left alone."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from benchmarks.calls import after_a_write, asking
from benchmarks.fill import WINGS
from benchmarks.measure import WARM_UP, in_turns, slower
from tests.support import seed

TRANSCRIPT_BYTES = 150_000


def _reads(gateway, queries):
    """Each makes one request with a value of its own, and gives its time."""
    wings = itertools.cycle(WINGS)
    return {
        "semantic": lambda: asking(gateway, "semantic")(queries.phrase()),
        "verbatim": lambda: asking(gateway, "verbatim")(queries.phrase()),
        "recall": lambda: asking(gateway, "recall", "ref")(queries.drawer_ids(0)[0]),
        "wake-up": lambda: asking(gateway, "wake-up", "wing")(next(wings)),
    }


def during_a_mine(gateway, queries, count):
    reads = _reads(gateway, queries)
    (chats := gateway.hub.home / "chats").mkdir()
    turns = (f"> Question {n}?\n{seed.prose(700, f'subject {n}')}\n\n" for n in range(300))
    (chats / "long.txt").write_text("".join(turns)[:TRANSCRIPT_BYTES])
    quiet = [[read() for read in reads.values()] for _ in range(count)]
    busy = []
    with ThreadPoolExecutor(1) as pool:
        mine = pool.submit(gateway.hub.write, "mine", source=str(chats), mode="convos")
        while not mine.done():
            busy.append([read() for read in reads.values()])
        mine.result()
    by_read = zip(reads, zip(*quiet, strict=True), zip(*busy, strict=True), strict=True)
    for name, alone, beside in by_read:
        yield slower(f"{name} during a mine", alone, beside, 4)


def after_writes_and_replays(gateway, count):
    wings = asking(gateway, "wings", "wing")
    times = in_turns([None] * (count + WARM_UP), wings, after_a_write(gateway.hub, wings))
    yield slower("wings right after a write", *times, 3)
    diary = asking(gateway, "diary", "agent_name", last_n=100)
    times = in_turns(range(count + WARM_UP), lambda _: diary("once"), lambda _: diary("replayer"))
    yield slower("diary of 500 entries replayed 5 times, against none replayed", *times, 3)


def beside_greedy_callers(gateway, queries, count):
    absent = (chr(0x4E00 + n) + chr(0x9F00 - n) for n in itertools.count())
    near = {"query": "redsi", "match": "near"}
    indented = {"query": " " * 16 + "return None", "limit": 100}

    def ten_wings():
        return {"query": queries.phrase(), "wing": WINGS[:10], "limit": 100}

    # The bystander's read, and then who loops what.
    loops = [
        ("recall", "3 callers' wake-up with no wing", 3, "wake-up", dict),
        ("verbatim", "2 callers' `near`", 2, "verbatim", near.copy),
        ("semantic", "a search of 10 wings for 100 results", 1, "semantic", ten_wings),
        ("semantic", "two absent characters", 1, "verbatim", lambda: {"query": next(absent)}),
        ("semantic", "mostly indentation", 1, "verbatim", indented.copy),
        ("semantic", "10,000 characters", 1, "verbatim", lambda: {"query": queries.long_passage()}),
    ]
    reads = _reads(gateway, queries)
    for read, name, callers, mode, arguments in loops:
        alone = [reads[read]() for _ in range(count)]
        with _looping(gateway, callers, mode, arguments):
            beside = [reads[read]() for _ in range(count + WARM_UP)][WARM_UP:]
        yield slower(f"{read} beside a loop of {name}", alone, beside, 3)


@contextmanager
def _looping(gateway, callers, mode, arguments):
    done = threading.Event()

    def loop(number):
        headers = {"X-Agent": f"greedy-{number}"}
        while not done.is_set():
            gateway.http.post(f"/v1/{mode}", json=arguments(), headers=headers).raise_for_status()

    with ThreadPoolExecutor(callers) as pool:
        loops = [pool.submit(loop, number) for number in range(callers)]
        try:
            yield
        finally:
            done.set()
        for finished in loops:
            finished.result()
