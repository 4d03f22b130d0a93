"""Counts, samples and exports of the whole palace, against the ways to get them before."""

import subprocess
from statistics import mean

from benchmarks.calls import after_a_write, answered
from benchmarks.measure import faster, in_turns, slower, timed, timing
from benchmarks.palaces import DRAWERS
from tests.support.processes import COMMAND, TOKEN, clean_environment

# In Python's sources, about one drawer in 25 has the first. The others are rare.
PHRASES = ["raise ValueError", "deadlock", "backwards compatibility"]
BY_MONTH = {"group_by": "month", "clock": "authored"}
VARIED = {"pick": "varied", "limit": 20}
PAGE, PAGES_TIMED = 100, 5


def counts_and_samples(ours, queries):
    def ask(mode, **parameters):
        call = timing(lambda _: answered(ours.gateway, mode, **parameters))
        return after_a_write(ours.hub, call)

    def page_through(phrase):
        assert ours.gateway.every("verbatim", query=phrase, limit=PAGE)

    search, by_month, of_phrases, varied = in_turns(
        queries.phrases(at_most=10),
        ours.search_after_a_write(),
        ask("count", **BY_MONTH),
        ask("count", any=PHRASES, **BY_MONTH),
        ask("sample", **VARIED),
    )
    paging = [sum(timed(page_through, phrase) for phrase in PHRASES)]
    yield slower("count by month, against a search", search, by_month, 2)
    yield faster("count of 3 phrases by month, against paging verbatim", paging, of_phrases, 50)
    yield slower("20 varied drawers, against a search", search, varied, 30)


def export(stock, ours):
    """The stock hub would take many minutes, so its time is worked out from a few pages."""

    def list_page(offset):
        assert stock.hub.call("list_drawers", limit=PAGE, offset=offset)["drawers"]

    def read_all(_):
        with exporting(ours.gateway) as lines:
            count = sum(1 for _ in lines.stdout)
        assert lines.returncode == 0 and count > 0.99 * drawers, count

    drawers = DRAWERS["large"]
    pages = [timed(list_page, offset) for offset in range(0, drawers, drawers // PAGES_TIMED)]
    paging = mean(pages) * drawers / PAGE
    return faster("export, against paging a stock hub", [paging], [timed(read_all, None)], 5)


def exporting(gateway):
    devbox = {"MEMPALACE_GATEWAY_URL": gateway.url, "MEMPALACE_GATEWAY_TOKEN": TOKEN}
    command = [COMMAND, "ask", "drawers", "--all", "--jsonl"]
    return subprocess.Popen(command, env=clean_environment() | devbox, stdout=subprocess.PIPE)
