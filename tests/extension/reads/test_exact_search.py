"""The extension's reads on each core and backend, against a plain scan of every drawer."""

import random
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.matching.needle import Needle
from tests.support.checks import codes, ids, slow, thorough
from tests.support.embedder import embedding_endpoint
from tests.support.postgres import new_pgvector_palace
from tests.support.processes import Hub, old_python

PARTS = [
    *("AND", "OR", "NOT", "NEAR(", "a", "b", "ab", "Kelvin", "\u212aelvin", "naïve", "nai\u0308ve"),
    *('"', '""', "'", "%", "_", "*", "^", ":", "(", ")", "\\", "-", ";", "\u037e", "$", "{", "?"),
    *(" ", "  ", "\n", "\r\n", "\t", "备", "份", "每日复盘", "\uf900", "\u8c48", "😀", "ß", "İ"),
    *("한국어", "\u1112\u1161\u11ab", "é", "e\u0301", "\u0301", "ệ", "ê\u0323", "Привет", "ΟΔΟΣ"),
    *("connection", "refused", "timeout"),
]
CHUNK = 800
generator = random.Random(3)
LENGTHS = [generator.randint(1, 40) for _ in range(36)] + [400, 500, 700, 900]
TEXTS = [f"{n}:" + "".join(generator.choices(PARTS, k=size)) for n, size in enumerate(LENGTHS)]
WINGS = ("even", "odd")


@pytest.fixture(
    scope="module",
    params=[
        *("chroma", "sqlite_exact", slow("pgvector")),
        *(thorough("3.10.0"), thorough("3.9.0"), "3.6.0"),
    ],
)
def hub(request, tmp_path_factory):
    """Each storage, and the older cores."""
    with embedding_endpoint() as embedder:
        if request.param[0].isdigit():
            options = {"python": old_python(request.param)}
        elif request.param == "pgvector":
            database = new_pgvector_palace(request.getfixturevalue("postgres"))
            options = {"env": embedder.env | database}
        else:
            options = {"env": embedder.env | {"MEMPALACE_BACKEND": request.param}}
        with Hub(tmp_path_factory.mktemp("awkward"), extended=True, **options) as hub:
            yield hub


@pytest.fixture(scope="module")
def palace(rigs, hub):
    stored = {
        hub.add(WINGS[n % 2], "notes", text): (WINGS[n % 2], text) for n, text in enumerate(TEXTS)
    }
    source = {"source_drawer_id": next(iter(stored)), "source_file": "/notes/adr.md"}
    for day in ("2020-01-01", "2020-01-02", "2020-01-03"):
        dates = {"valid_from": day, "valid_to": day}
        hub.write("kg_add", subject="rota", predicate="on", object=day, **dates, **source)
    with rigs.gateway(hub) as gateway:
        yield gateway.with_its_index(), stored


@st.composite
def needles(draw):
    text = draw(st.sampled_from(TEXTS[:12] + TEXTS[-4:] * 3))
    length = draw(st.sampled_from([1, 2, 3, 5, 6, 9, 20, 70, 900]))
    across_an_edge = [
        edge - draw(st.integers(1, length)) for edge in range(CHUNK, len(text), CHUNK)
    ]
    start = max(draw(st.sampled_from([*across_an_edge, draw(st.integers(0, len(text) - 1))])), 0)
    taken = text[start : start + length]
    made_up = "".join(draw(st.lists(st.sampled_from(PARTS), min_size=1, max_size=3)))
    return unicodedata.normalize(
        draw(st.sampled_from(["NFC", "NFD"])), draw(st.sampled_from([taken, taken, made_up]))
    )


def search(gateway, **parameters):
    pages = list(gateway.pages("verbatim", **parameters))
    assert all(page["complete"] for page in pages)
    return [found for page in pages for found in page["results"]]


@given(
    query=needles(), wing=st.sampled_from([None, None, "odd"]), limit=st.sampled_from([3, 7, 100])
)
@settings(max_examples=60)
def test_exact_search_agrees_with_a_plain_scan(palace, query, wing, limit):
    gateway, stored = palace
    expected = [
        drawer_id
        for drawer_id, (its_wing, text) in stored.items()
        if wing in (None, its_wing)
        and unicodedata.normalize("NFC", query) in unicodedata.normalize("NFC", text)
    ]
    found = search(gateway, query=query, wing=wing, limit=limit)
    assert [drawer["source"]["drawer_id"] for drawer in found] == expected[::-1]
    assert all(d["text"] == stored[d["source"]["drawer_id"]][1] and d["spans"] for d in found)


@given(query=needles().filter(str.strip), drop=st.integers(0, 30))
@settings(max_examples=25)
def test_near_search_agrees_with_scoring_every_drawer(palace, query, drop):
    gateway, stored = palace
    mistyped = (query[:drop] + query[drop + 1 :]).swapcase().strip() or query
    needle = Needle(mistyped, near=True)
    scores = {drawer_id: needle.score(text) for drawer_id, (_, text) in stored.items()}
    found = search(gateway, query=mistyped, match="near", limit=7)
    assert sorted((d["source"]["drawer_id"], d["score"]) for d in found) == sorted(
        item for item in scores.items() if item[1] is not None
    )


def test_listing_is_complete_and_whole(palace):
    gateway, _ = palace
    assert [drawer["text"] for drawer in gateway.every("drawers", limit=9)] == TEXTS[::-1]


def test_facts_have_their_sources_and_ranges(palace):
    (fact,) = palace[0].ask("temporal", since="2020-01-02", before="2020-01-03")["results"]
    assert (fact["object"], fact["source_file"]) == ("2020-01-02", "adr.md")
    assert (fact["evidence"]["text"], fact["evidence"]["cited_by"]["past"]) == (TEXTS[0], 3)


def test_the_index_ranks_a_new_drawer_at_once(palace):
    gateway, _ = palace
    (status,) = gateway.ask("status")["results"]
    partial = [name for name, mode in status["modes"].items() if mode["support"] != "full"]
    assert partial == []
    added = gateway.hub.add("fresh", "notes", "A quokka lives here.")
    answer = gateway.ask("semantic", query="quokka", limit=1)
    gateway.hub.write("delete_drawer", drawer_id=added)
    assert ids(answer) == [added] and "hub_ranking" not in codes(answer)
