"""A light caller beside a greedy one, against the same light caller alone."""

import hashlib
import itertools
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median

from app.models.parameters import MAX_OFFSET
from benchmarks.calls import asking
from benchmarks.corpus import WINGS
from benchmarks.measure import verdict
from benchmarks.palaces import ENTITIES
from benchmarks.whole_record import BY_MONTH, PHRASES, VARIED, exporting
from tests.support import seed
from tests.support.checks import ids

LIGHT_READS = ["recall", "entity", "verbatim", "semantic"]
HEADER = ["Beside a loop of", *LIGHT_READS, "Longest wait", "Target"]
# A light caller that never paused would keep work that gives way to it from running at all.
PAUSE_S = 0.02
ROUNDS = 15


def beside_greedy_callers(ours, queries):
    """A row for each greedy caller, with how many times longer each light read then takes."""
    alone = [median(times) for times in _light_times(ours.gateway, queries)]
    yield ["nothing", *(f"{one:.1f} ms" for one in alone), "", ""]
    for name, at_most, work in [*_greedy_reads(ours, queries), *_greedy_writes(ours, queries)]:
        done = threading.Event()
        with ThreadPoolExecutor(1) as pool:
            loop = pool.submit(_repeat, work, done)
            try:
                beside = _light_times(ours.gateway, queries)
            finally:
                done.set()
        loop.result()
        ratios = [median(times) / usual for times, usual in zip(beside, alone, strict=True)]
        longest, goal = max(map(max, beside)), f"{at_most}x: {verdict(max(ratios) <= at_most)}"
        yield [name, *(f"{ratio:.1f}x" for ratio in ratios), f"{longest:,.0f} ms", goal]


def _repeat(work, done):
    while not done.is_set():
        work(done)


def _light_times(gateway, queries):
    def after_a_pause(mode, parameter, value):
        time.sleep(PAUSE_S)
        return asking(gateway, mode, parameter)(value)

    rounds = [
        (
            after_a_pause("recall", "ref", queries.drawer_id()),
            after_a_pause("entity", "entity", f"service {queries.chance.randrange(ENTITIES)}"),
            after_a_pause("verbatim", "query", queries.phrase()),
            after_a_pause("semantic", "query", queries.phrase()),
        )
        for _ in range(min(ROUNDS, queries.count))
    ]
    return list(zip(*rounds, strict=True))


def _greedy_reads(ours, queries):
    def ask(mode, wings=None, **parameters):
        headers = {"X-Agent": "greedy"} | ({"X-Wings": wings} if wings else {})

        def work(_):
            response = ours.gateway.http.post(f"/v1/{mode}", json=parameters, headers=headers)
            assert response.is_success, response.text

        return work

    def export(done):
        with exporting(ours.gateway) as lines:
            assert lines.stdout.readline()
            while lines.stdout.readline() and not done.is_set():
                pass
            lines.kill()

    ours.hub.add(WINGS[0], "notes", "0, " * 5_000)
    hashes = [
        {"sha256": hashlib.sha256(text.encode()).hexdigest(), "wing": wing}
        for _, text, wing in queries.drawers[:1_000]
    ]
    facts = [
        {"subject": f"service {number}", "predicate": "calls", "object": "service 1"}
        for number in range(1_000)
    ]
    reads = {
        "`near` in repetitive text": ask("verbatim", query="0, " * 100 + "1", match="near"),
        "`near` for a short word": ask("verbatim", query="redsi", match="near"),
        "facts by date, limited to a wing": ask("temporal", WINGS[0], since="2000-01-01"),
        "facts at a deep `offset`": ask("temporal", since="2000-01-01", offset=MAX_OFFSET),
        "an entity with `depth=3`": ask("entity", entity="service 7", depth=3),
        "`holds` of 1,000 drawers": ask("holds", drawers=hashes),
        "`holds` of 1,000 facts": ask("holds", facts=facts),
        "100 results from 10 wings": ask("semantic", query="sort", wing=WINGS[:10], limit=100),
        "a count of 3 phrases": ask("count", any=PHRASES, **BY_MONTH),
        "20 varied drawers": ask("sample", **VARIED),
        "an export": export,
    }
    return [(name, 3, work) for name, work in reads.items()]


def _greedy_writes(ours, queries):
    hub, chats, files = ours.hub, itertools.count(), iter(queries.largest_files)
    asked_for = {drawer_id for drawer_id, _, _ in queries.drawers}
    pages = ours.gateway.pages("drawers", wing=WINGS[-1], limit=100)
    spare = (one for page in pages for one in ids(page) if one not in asked_for)

    def mine(_):
        (folder := hub.home / f"chat-{next(chats)}").mkdir()
        turns = (f"> Question {n}?\n{seed.prose(700, folder.name)}\n\n" for n in range(60))
        (folder / "chat.txt").write_text("".join(turns))
        hub.write("mine", source=str(folder), mode="convos")

    def delete_file(_):
        assert hub.write("delete_by_source", source_file=next(files), dry_run=False)["deleted"]

    def delete_drawers(_):
        assert hub.call("delete_drawers", drawer_ids=list(itertools.islice(spare, 500)))["deleted"]

    deletes = ("deletes of whole files", delete_file), ("deletes of 500 drawers", delete_drawers)
    return [(name, 4, work) for name, work in (("mines", mine), *deletes)]
