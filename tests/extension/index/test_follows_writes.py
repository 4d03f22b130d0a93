"""Whatever happens to the palace, the index agrees with a plain scan of it."""

import random

import pytest

from tests.extension.index.model import WORDS, Model, found
from tests.support.checks import codes, ids, thorough, triples
from tests.support.processes import Hub
from tests.support.seed_cache import python_with

# The first block of vectors is just over this, so the limit is hit as the build ends.
TOO_LITTLE_MEMORY = ["--index-memory-mb", "4"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("version", "backend"),
    [("3.11.0", "chroma"), ("3.11.0", "sqlite_exact"), thorough("3.6.0", "chroma")],
)
def test_writes_restores_restarts_and_the_memory_limit(rigs, tmp_path, embedder, version, backend):
    chance = random.Random(5)
    model = Model(chance)
    same = {"extended": True, "python": python_with(version)}
    same["env"] = embedder.env | {"MEMPALACE_BACKEND": backend}
    full = Hub(tmp_path, **same)
    limited = Hub(tmp_path, **same, port=full.port, options=TOO_LITTLE_MEMORY)

    def live(hub, steps):
        for _ in range(steps):
            step = chance.choice(["write"] * 8 + ["back up", "restore"])
            if step == "back up" and model.drawers:
                model.back_up(hub)
            elif step == "restore" and model.backups:
                model.restore(hub, chance.choice(model.backups))
            else:
                model.write(hub)
            if chance.random() < 0.7:  # the index must also catch up with several steps at once
                model.check(gateway, has_index=hub is full)
        model.check(gateway, filters={}, has_index=hub is full)
        assert gateway.ask("status")["results"][0]["hub"]["index"] == (
            "ready" if hub is full else "off"
        )

    def rankings():
        return [found(gateway, "semantic", **search) for search in searches]

    with rigs.gateway(full) as gateway:
        with full:
            live(full, 45)
            searches = [
                {"query": " ".join(chance.sample(WORDS, 2))} | model.filters() for _ in range(12)
            ]
            followed = rankings()
        with full:
            assert rankings() == followed  # an index built afresh ranks as the one that followed
            live(full, 10)
        with limited:
            live(limited, 15)
            assert "hub_ranking" in codes(gateway.ask("semantic", query=WORDS[0]))


def test_a_restore_of_another_history_of_the_same_length_is_noticed(rigs, tmp_path, embedder):
    model, hub = Model(random.Random(1)), Hub(tmp_path, extended=True, env=embedder.env)
    with hub, rigs.gateway(hub, private_wings="health") as gateway:
        moved = hub.add("work", "notes", "The dose was raised.")
        hub.write("kg_add", subject="sam", predicate="takes", object="5mg", source_drawer_id=moved)
        first = model.back_up(hub)
        hub.write("update_drawer", drawer_id=moved, wing="health")
        second = model.back_up(hub)
        model.restore(hub, first)
        added = hub.add("work", "notes", "Written after the first restore.")
        assert ids(gateway.ask("drawers")) == [added, moved]
        assert triples(gateway.ask("entity", entity="sam")["results"]) == [("sam", "takes", "5mg")]
        model.restore(hub, second)
        assert ids(gateway.ask("drawers")) == []
        assert gateway.ask("entity", entity="sam")["results"] == []


def test_an_edit_between_two_pages_is_returned_or_reported(rigs, tmp_path, embedder):
    with Hub(tmp_path, extended=True, env=embedder.env) as hub, rigs.gateway(hub) as gateway:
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
