"""The calls that the benchmark times. Each checks its answer, so that no failure counts as fast."""

import itertools

from benchmarks.corpus import WINGS
from benchmarks.measure import timing

_notes = itertools.count()


def answered(gateway, mode, **parameters):
    answer = gateway.ask(mode, **parameters)
    notices = {notice["code"] for notice in answer["notices"]}
    assert answer["results"], (mode, parameters, answer)
    assert notices.isdisjoint(("time_ran_out", "embedder_unavailable", "hub_ranking")), answer
    return answer


def asking(gateway, mode, parameter="query", **more):
    """Takes the value of one parameter, and gives the time of the answer."""
    return timing(lambda value: answered(gateway, mode, **{parameter: value}, **more))


def searching(hub, **more):
    def search(query):
        assert hub.call("search", query=query, **more)["results"]

    return timing(search)


def after_a_write(hub, call):
    """The write itself is not timed."""

    def write_and_call(item):
        hub.add(WINGS[3], "notes", f"A note that an agent filed, number {next(_notes)}.")
        return call(item)

    return write_and_call
