"""Documents stay current through writes, and a quotation is found again after them."""

from itertools import count

import pytest

from tests.end_to_end.documents.answers import continuous_text, day_of, matches
from tests.end_to_end.documents.library import LONG_LINE, SECRET_LINE, filler
from tests.support.checks import assert_problem, codes
from tests.support.embedder import embedding_endpoint
from tests.support.processes import Hub
from tests.support.writing import paragraphs, save

SENTENCE = "The pilot boards at the outer buoy."
_NUMBERS = count()


@pytest.fixture(scope="module")
def gateway(rigs, tmp_path_factory):
    with (
        embedding_endpoint() as embedder,
        Hub(tmp_path_factory.mktemp("edits"), extended=True, env=embedder.env) as hub,
    ):
        hub.add("ops", "notes", "The first note.")
        with rigs.gateway(hub) as gateway:
            yield gateway.with_its_index()


class Folder:
    """One test's files, which go into a wing of their own."""

    def __init__(self, gateway):
        self.gateway, self.wing = gateway, f"wing{next(_NUMBERS)}"

    def mine(self, text, name="guide.md"):
        """Gives the ids of the file's drawers, in order."""
        file = save(self.gateway.hub.home / self.wing / name, text)
        self.gateway.hub.write("mine", source=str(file.parent), wing=self.wing)
        return [one["source"]["drawer_id"] for one in self.every("source", source_file=name)]

    def every(self, mode, **asked):
        return self.gateway.every(mode, wing=self.wing, **asked)

    def summary(self):
        (one,) = self.every("documents")
        return one["title"], one["status"], one["tags"], day_of(one)

    def cite(self, words):
        (found,) = self.every("verbatim", query=words)
        return f"{found['ref']}@{found['sha256'][:8]}"


@pytest.fixture
def folder(gateway):
    return Folder(gateway)


def guide(before, sentence=SENTENCE):
    return f"{paragraphs('tide', before)}\n\n{sentence}\n\n{paragraphs('chart', 1)}"


def record(title, status, tag, day):
    return f"# {title}\n\nDate: {day}\nStatus: {status}\n\n{paragraphs('tide', 4)}\n\n#{tag}"


@pytest.mark.parametrize("sections", [6, 1], ids=["longer", "shorter"])
def test_a_quotation_is_followed_to_another_drawer(gateway, folder, sections):
    folder.mine(guide(4))
    ref = folder.cite(SENTENCE)
    assert codes(gateway.ask("recall", ref=ref, quote=SENTENCE)) == []
    folder.mine(guide(sections))
    folder.mine(guide(0), name="copy.md")
    for quote in (SENTENCE, f'"{SENTENCE}"', SENTENCE.upper().replace(" AT ", "\nAT ")):
        answer = gateway.ask("recall", ref=ref, quote=quote)
        (drawer,) = answer["results"]
        assert codes(answer) == ["drawer_moved"]
        assert SENTENCE in drawer["text"] and drawer["source"]["file"] == "guide.md"


def test_a_quotation_that_stays_in_its_drawer_has_not_changed(gateway, folder):
    folder.mine(guide(1))
    ref = folder.cite(SENTENCE)
    folder.mine(f"A new first line.\n{guide(1)}")
    assert codes(gateway.ask("recall", ref=ref)) == ["drawer_changed"]
    assert codes(gateway.ask("recall", ref=ref, quote=SENTENCE)) == []


def test_a_quotation_that_was_reworded_is_not_found_in_another_file(gateway, folder):
    folder.mine(guide(4))
    ref = folder.cite(SENTENCE)
    folder.mine(guide(4), name="copy.md")
    folder.mine(guide(4, SENTENCE.replace("outer", "other")))
    assert codes(gateway.ask("recall", ref=ref, quote=SENTENCE)) == ["drawer_changed"]
    folder.mine(paragraphs("tide", 1))
    assert codes(gateway.ask("recall", ref=ref, quote=SENTENCE)) == ["drawer_moved"]  # by its pin
    unpinned = ref.partition("@")[0]
    assert_problem(gateway.get("recall", ref=unpinned, quote=SENTENCE), 404, "drawer_not_found")


def test_a_quotation_is_followed_though_a_cut_now_divides_it(gateway, folder):
    folder.mine(LONG_LINE)
    ref = folder.cite(LONG_LINE)
    folder.mine(f"{filler('tow', 1320)}{LONG_LINE} {filler('rope', 200)}")
    answer = gateway.ask("recall", ref=ref, quote=LONG_LINE)
    assert codes(answer) == ["drawer_moved"] and answer["results"][0]["continues_in"]


def test_a_quotation_is_not_followed_into_a_withheld_drawer(gateway, folder):
    folder.mine(guide(0))
    ref = folder.cite(SENTENCE)
    folder.mine(guide(4, f"{SECRET_LINE}\n{SENTENCE}"))
    answer = gateway.ask("recall", ref=ref, quote=SENTENCE)
    assert codes(answer) == ["drawer_changed"] and SENTENCE not in answer["results"][0]["text"]


def test_each_underlined_release_of_a_changelog_has_its_own_date(folder):
    days = {"keel": "2025-03-14", "mast": "2025-01-05"}
    releases = (f"1.2.0 ({day})\n-----\n\n{paragraphs(word, 3)}" for word, day in days.items())
    folder.mine("\n\n".join(releases))
    for word, day in days.items():
        sources = [
            one["source"] for one in folder.every("verbatim", query=f"Section 1 on the {word}")
        ]
        assert {(one["authored_at"][:10], one["date_source"]) for one in sources} == {
            (day, "heading")
        }


def test_mining_again_renews_the_whole_document(gateway, folder):
    folder.mine(record("Dredge", "proposed", "silt", "2025-01-02"))
    assert folder.summary() == ("Dredge", "proposed", ["silt"], "2025-01-02")
    folder.mine(text := record("Do not dredge", "rejected", "sand", "2025-03-04"))
    assert folder.summary() == ("Do not dredge", "rejected", ["sand"], "2025-03-04")
    assert folder.every("drawers", tag="silt") == []
    assert continuous_text(gateway, wing=folder.wing, source_file="guide.md") == text


@pytest.mark.parametrize("more", ["", filler("pad", 1800)], ids=["short", "chunked"])
def test_an_edit_to_one_drawer_reaches_the_others(gateway, folder, more):
    first, *rest = folder.mine(record("Dredge", "proposed", "silt", "2025-01-02"))
    edited = f"# Wait\n\nDate: 2025-08-09\nStatus: on hold\n\n#later {more}"
    gateway.hub.write("update_drawer", drawer_id=first, content=edited)
    assert folder.summary() == ("Wait", "on hold", ["later", "silt"], "2025-08-09")
    tagged = folder.every("drawers", tag="later")
    assert [day_of(one["source"]) for one in tagged] == ["2025-08-09"] * (len(rest) + 1)


def test_a_deleted_drawer_takes_its_words_with_it(gateway, folder):
    first, *middle, last = folder.mine(record("Dredge", "proposed", "silt", "2025-01-02"))
    for drawer_id in (first, last):
        gateway.hub.write("delete_drawer", drawer_id=drawer_id)
    assert folder.summary()[:3] == ("guide.md", None, [])
    for drawer_id in middle:
        gateway.hub.write("delete_drawer", drawer_id=drawer_id)
    assert folder.every("documents") == []


def test_a_match_in_an_overlap_outlives_the_earlier_drawer(gateway, folder):
    first, _ = folder.mine(f"{filler('oar', 740)}migraine {filler('mast', 500)}")
    assert matches(gateway, "migraine", wing=folder.wing) == 1
    gateway.hub.write("delete_drawer", drawer_id=first)
    assert matches(gateway, "migraine", wing=folder.wing) == 1


def test_no_phrase_is_matched_over_a_deleted_drawer(gateway, folder):
    ids = folder.mine(filler("oar", 2100))
    first, _, last = (one["text"] for one in folder.every("source", source_file="guide.md"))
    gateway.hub.write("delete_drawer", drawer_id=ids[1])
    for gap in ("", "\n\n"):
        assert folder.every("verbatim", query=first[-20:] + gap + last[:20]) == []
