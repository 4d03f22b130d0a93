"""After random writes, the index agrees with one built afresh, and with a plain scan."""

import random
from datetime import UTC, datetime

import pytest

from tests.support import seed
from tests.support.checks import codes, ids, thorough
from tests.support.embedder import embedding_endpoint
from tests.support.processes import Hub
from tests.support.seed_cache import python_with

WINGS, ROOMS = ("north", "south", "east"), ("notes", "decisions")
AUTHORS, FILES = ("pi@laptop", "codex@box", "codex@laptop"), ("/a/x.md", "/b/x.md", "/a/y.md")
WORDS = seed.NOUNS[:12]


class Writer:
    """Makes random writes, and keeps its own record of what the palace should hold."""

    def __init__(self, hub, chance):
        self.hub, self.chance = hub, chance
        self.drawers, self.times = {}, []

    def text(self):
        words = self.chance.choices(WORDS, k=self.chance.choice([3, 8, 300]))  # 300 are chunked
        return f"{len(self.times)} {' '.join(words)}"

    def write(self):
        pick = self.chance.choice
        self.times.append(datetime.now(UTC).isoformat())
        kind = pick(["add"] * 3 + ["edit", "move", "delete"]) if self.drawers else "add"
        if kind == "add":
            drawer = {"wing": pick(WINGS), "room": pick(ROOMS), "content": self.text()}
            drawer |= {"added_by": pick(AUTHORS), "source_file": pick(FILES)}
            self.drawers[self.hub.add(**drawer)] = drawer | {"filed": self.times[-1]}
        elif kind == "delete":
            self.hub.write("delete_drawer", drawer_id=(gone := pick(list(self.drawers))))
            del self.drawers[gone]
        else:
            change = {"content": self.text()} if kind == "edit" else {"wing": pick(WINGS)}
            self.hub.write("update_drawer", drawer_id=(one := pick(list(self.drawers))), **change)
            self.drawers[one] |= change

    def filters(self):
        options = {"wing": WINGS, "room": ROOMS, "since": self.times, "by_agent": ("pi", "codex")}
        options |= {"by_device": ("laptop", "box"), "source_file": ("x.md", "a/x.md", "y.md")}
        names = self.chance.sample(list(options), self.chance.randint(0, 2))
        return {name: self.chance.choice(options[name]) for name in names}

    def scan(self, filters):
        """By id, newest first."""
        passes = {
            "wing": lambda drawer, value: drawer["wing"] == value,
            "room": lambda drawer, value: drawer["room"] == value,
            "since": lambda drawer, value: drawer["filed"] >= value,
            "by_agent": lambda drawer, value: drawer["added_by"].startswith(value),
            "by_device": lambda drawer, value: drawer["added_by"].endswith(value),
            "source_file": lambda drawer, value: drawer["source_file"].endswith(value),
        }
        return {
            drawer_id: drawer["content"]
            for drawer_id, drawer in reversed(self.drawers.items())
            if all(passes[name](drawer, value) for name, value in filters.items())
        }


def found(gateway, mode, **parameters):
    answer = gateway.ask(mode, **parameters, limit=100)
    assert answer["complete"] and "hub_ranking" not in codes(answer)
    return [(result["source"]["drawer_id"], result["text"]) for result in answer["results"]]


@pytest.mark.parametrize("version", ["3.11.0", thorough("3.9.0")])
def test_random_writes_and_filters(rigs, tmp_path, version):
    chance = random.Random(5)
    with embedding_endpoint() as embedder:
        hub = Hub(tmp_path, extended=True, python=python_with(version), env=embedder.env)
        writer = Writer(hub, chance)
        with rigs.gateway(hub) as gateway:
            with hub:
                for _ in range(80):
                    writer.write()
                    filters, word = writer.filters(), chance.choice(WORDS)
                    expected = list(writer.scan(filters).items())
                    ranked = found(gateway, "semantic", query=word, **filters)
                    assert sorted(ranked) == sorted(expected)
                    assert found(gateway, "drawers", **filters) == expected
                    holding = [item for item in expected if word in item[1]]
                    assert found(gateway, "verbatim", query=word, **filters) == holding
                searches = [
                    {"query": " ".join(chance.sample(WORDS, 2))} | writer.filters()
                    for _ in range(25)
                ]

                def everything():
                    rankings = [found(gateway, "semantic", **search) for search in searches]
                    return rankings, gateway.ask("wings")["results"], gateway.every("drawers")

                followed = everything()
            with hub:
                gateway.with_its_index()
                assert everything() == followed


def test_an_edit_between_two_pages_is_returned_or_reported(rigs, tmp_path):
    with embedding_endpoint() as embedder:
        hub = Hub(tmp_path, extended=True, env=embedder.env)
        with hub, rigs.gateway(hub) as gateway:
            oldest, older, newer = (hub.add("w", "r", f"wombat {n}") for n in range(3))
            newest = hub.add("w", "r", "numbat")
            first = gateway.ask("verbatim", query="wombat", limit=1)
            hub.write("update_drawer", drawer_id=oldest, content="wombat, edited")
            rest = gateway.ask("verbatim", query="wombat", cursor=first["next_cursor"])
            assert (ids(first) + ids(rest), rest["complete"]) == ([newer, older, oldest], True)

            hub.write("update_drawer", drawer_id=newest, content="now a wombat")
            rest = gateway.ask("verbatim", query="wombat", cursor=first["next_cursor"])
    assert (codes(rest), rest["complete"]) == (["palace_changed"], False)
    assert newest in rest["notices"][0]["message"]
