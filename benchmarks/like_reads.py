"""Each further filter or read against the plain read that is most like it, on one gateway."""

import hashlib

from benchmarks.calls import asking
from benchmarks.fill import WINGS, rows
from benchmarks.measure import WARM_UP, in_turns, slower
from benchmarks.palaces import ENTITIES

ABOUT_AS_MUCH = 2


def against_like_reads(gateway, queries, count):
    def ask(mode, parameter="query", **more):
        return asking(gateway, mode, parameter, **more)

    def recall_of(number):
        return lambda _: ask("recall", "ref")(queries.drawer_ids(number)[:number])

    entities = [f"service {number * 37 % ENTITIES}" for number in range(count + WARM_UP)]
    years = [f"{2000 + number % 20}-06-01" for number in range(count + WARM_UP)]
    search, listing = ask("semantic"), ask("drawers", "wing")
    authored = {
        "by_agent": "miner",
        "by_device": "bench",
        "clock": "authored",
        "since": "2025-01-02",
    }
    phrases = queries.phrases
    comparisons = [
        (
            "semantic by author and authored date; plain",
            phrases(count),
            search,
            ask("semantic", **authored),
        ),
        (
            "semantic, prefer=recent; plain",
            phrases(count),
            search,
            ask("semantic", prefer="recent"),
        ),
        ("semantic, preview; full", phrases(count), search, ask("semantic", view="preview")),
        (
            "drawers by author and authored date; plain",
            WINGS,
            listing,
            ask("drawers", "wing", **authored),
        ),
        (
            "source, around=2; recall of 5",
            queries.drawer_ids(count),
            recall_of(5),
            ask("source", "ref", around=2),
        ),
        ("tunnels; wings", WINGS, lambda _: ask("wings", "wing")(None), ask("tunnels", "wing")),
        (
            "wake-up with a query; without",
            WINGS,
            ask("wake-up", "wing"),
            lambda wing: ask("wake-up", "wing", query=queries.phrase())(wing),
        ),
        (
            "100 facts, depth=3; 100 by date",
            entities,
            lambda _: ask("temporal", "since")(years[0]),
            ask("entity", "entity", depth=3),
        ),
        (
            "100 facts, only=changes; 100 by date",
            years,
            ask("temporal", "since"),
            ask("temporal", "since", only="changes"),
        ),
        (
            "holds of 100; recall of 100",
            [_hashes(100)] * (WARM_UP + 10),
            recall_of(100),
            ask("holds", "drawers"),
        ),
    ]
    for name, items, plain, further in comparisons:
        yield slower(name, *in_turns(items, plain, further), ABOUT_AS_MUCH)
    limited = ask("semantic", headers={"X-Wings": "project_*"})
    yield slower(
        "semantic limited to 20 wings; unlimited", *in_turns(phrases(count), search, limited), 1.3
    )


def _hashes(count):
    return [
        {"sha256": hashlib.sha256(text.encode()).hexdigest(), "wing": metadata["wing"]}
        for _, text, metadata in list(rows(count * 20))[::20]
    ]
