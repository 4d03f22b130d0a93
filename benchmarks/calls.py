"""The calls that the benchmark times. Each checks its answer, so that no failure counts as fast."""

import itertools

from benchmarks.fill import WINGS
from benchmarks.measure import timing

_notes = itertools.count()


def asking(gateway, mode, parameter="query", headers=None, **more):
    """Takes the value of one parameter, and gives the time of the answer."""

    def ask(value):
        response = gateway.http.post(
            f"/v1/{mode}", json={parameter: value, **more}, headers=headers
        )
        answer = response.json()
        assert answer.get("results"), (mode, value, answer)
        assert {notice["code"] for notice in answer["notices"]}.isdisjoint(
            ("time_ran_out", "embedder_unavailable")
        ), answer["notices"]

    return timing(ask)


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
