"""The ranker alone, with made-up vectors. `make relevance` measures it with a real model."""

import random
import unicodedata

import numpy as np
import pytest

from app.extension.index import ranking, vectors, words
from app.extension.index.ranking import Candidates
from app.extension.storage.rows import Row


class Ranker:
    """Words and vectors, kept together as the index keeps them."""

    def __init__(self):
        self.words, self.vectors = words.WordIndex(), vectors.VectorIndex()

    @property
    def size_bytes(self):
        return self.words.size_bytes + self.vectors.size_bytes

    def put(self, slots, texts):
        rows = {slot: Row("", text, {}) for slot, text in zip(slots, texts, strict=True)}
        self.drop(slots)
        self.words.put(np.array(list(rows), int), list(rows.values()), words.KnownWords())

    def put_vectors(self, slots, stored):
        self.vectors.put(np.array(slots, int), stored)

    def drop(self, slots):
        self.words.drop(np.array(slots, int))
        self.vectors.drop(np.array(slots, int))


def candidates(slots, files=None, parts=None):
    zeros = [0] * len(slots)
    return Candidates(
        np.array(slots, int), np.array(files or zeros, np.int32), np.array(parts or zeros, np.int32)
    )


def at_cosines(*cosines):
    """Vectors that have these cosines with QUERY_VECTOR."""
    return np.array([[cosine, (1 - cosine**2) ** 0.5] for cosine in cosines], np.float32)


QUERY_VECTOR = at_cosines(1)[0]


def rank(query, texts, cosines=None, **layout):
    ranker, slots = Ranker(), range(len(texts))
    ranker.put(slots, texts)
    if cosines:
        ranker.put_vectors(slots, at_cosines(*cosines))
    return scores_of(ranker, query, QUERY_VECTOR if cosines else None, candidates(slots, **layout))


def scores_of(ranker, query, vector, among):
    return ranking.rank(ranker.vectors, ranking.match_words(ranker.words, query, among), vector)


NOTES = {
    "backup policies": "Our policy is to keep backups for a month.",
    "parse header": "def parseHTTPHeader(line): ...",
    "getuserbyid": "row = get_user_by_id(7)",
    "strasse": "Die Straße ist gesperrt.",
    "cafe": "On se voit au Café.",
    "canciones": "Escribió una canción.",
    "ışık": "IŞIKLAR SÖNDÜ",
    "istanbul": "İstanbul'da yaşıyor.",
    "đường phố": "Duong pho rat dong.",
    "новая книга": "Он читал новую книгу.",
    "ΑΝΘΡΩΠΟΣ": "Τα δικαιώματα των ανθρώπων.",
    "مكتبة": "ذهبت إلى المَكْتَبَةِ أمس",
    "ספרים": "קניתי את הספרים",
    "किताब": "मैंने किताबें पढ़ीं।",
    "ข้าวผัด": "วันนี้ฉันกินข้าวผัดกับเพื่อน",
    "羽毛球": "周末我们去打羽毛球了。",
    "猫": "我家的猫很可爱。",
    "ｻｰﾊﾞｰ": "昨日サーバーを再起動した。",
    "학교": "나는 학교에서 공부한다.",
    "redis": "我们用Redis做缓存。",
}


@pytest.mark.parametrize("query", NOTES)
def test_a_word_finds_its_other_forms(query):
    relevance = rank(query, list(NOTES.values())).relevance
    assert relevance.argmax() == list(NOTES).index(query)
    assert np.isfinite(relevance.max())


@pytest.mark.parametrize("query", NOTES)
def test_composed_and_decomposed_text_rank_alike(query):
    texts = list(NOTES.values())
    decomposed = [unicodedata.normalize("NFD", text) for text in texts]
    expected = rank(query, texts).relevance
    assert np.array_equal(rank(query, decomposed).relevance, expected)
    assert np.array_equal(rank(unicodedata.normalize("NFD", query), texts).relevance, expected)


def test_a_rare_identifier_beats_drawers_that_are_nearer_in_meaning():
    texts = [f"The job failed with ERR_QX_{4400 + number}." for number in range(150)]
    cosines = [0.3 if "4417" in text else 0.7 for text in texts]
    assert rank("ERR_QX_4417", texts, cosines).relevance.argmax() == 17


def test_a_chinese_word_beats_notes_that_are_nearer_in_meaning():
    texts = ["周末我们去打羽毛球了。", "他喜欢踢足球。", "这件毛衣很暖和。", *["今天开会。"] * 9]
    assert rank("羽毛球", texts, [0.2] + [0.6] * 11).relevance.argmax() == 0


def test_meaning_decides_when_no_word_is_shared():
    scores = rank("automobile", ["a cat", "a car", "a cup"], [0.1, 0.8, -0.2])
    assert scores.relevance.argsort().tolist() == [2, 0, 1]
    assert scores.similarity == pytest.approx([0.1, 0.8, -0.2], abs=0.01)


def test_a_stray_word_does_not_outweigh_meaning():
    texts = ["Take the car to the garage.", "Tests run automatically.", *["Lunch is at noon."] * 20]
    assert rank("automobile repair", texts, [0.6] + [0.1] * 21).relevance.argmax() == 0


def test_question_words_count_only_when_the_query_has_no_others():
    texts = ["What is this? Who did it?", "The release is out."]
    assert rank("what is the release", texts).relevance[0] == -np.inf
    assert rank("The Who", ["Who sang it?", "lunch"]).relevance[0] > 0


def test_rows_gain_from_a_good_row_in_their_file_and_most_beside_it():
    layout = {"files": [1, 2, 1, 1, 0], "parts": [4, 5, 9, 5, 5]}
    best, other_file, far, beside, no_file = rank(
        "", [""] * 5, [0.9] + [0.2] * 4, **layout
    ).relevance
    assert best > beside > far > other_file == no_file


def test_the_title_of_a_file_counts_for_its_later_parts():
    texts = [
        "# Staging",
        "lunch",
        "Keep logs a week.",
        "# Production",
        "lunch",
        "Keep logs a year.",
    ]
    layout = {"files": [1, 1, 1, 2, 2, 2], "parts": [0, 1, 2] * 2}
    relevance = rank("keep production logs", texts, **layout).relevance
    assert relevance.argmax() == 5


def test_without_a_vector_only_rows_that_share_a_word_are_relevant():
    scores = rank("backups", ["backups run nightly", "lunch"], files=[1, 1], parts=[0, 1])
    assert scores.relevance[0] > 0
    assert scores.relevance[1] == -np.inf
    assert np.isnan(scores.similarity).all()


def test_a_row_that_awaits_its_vector_ranks_by_its_words():
    ranker = Ranker()
    ranker.put([0, 1, 2], ["old", "lunch is at noon", "the tests are slow"])
    ranker.put_vectors([0, 1, 2], at_cosines(0.9, 0.5, 0.4))
    ranker.put([0], ["backups run nightly"])
    scores = scores_of(ranker, "when do backups run", QUERY_VECTOR, candidates([0, 1, 2]))
    assert np.isnan(scores.similarity).tolist() == [True, False, False]
    assert scores.relevance.argmax() == 0


def test_similarity_is_the_cosine_whatever_the_length_of_the_vectors():
    stored = np.random.default_rng(1).standard_normal((50, 771), np.float32) * 40
    stored[7] = 0
    ranker = Ranker()
    ranker.put(range(50), [""] * 50)
    ranker.put_vectors(range(50), stored)
    similarity = scores_of(ranker, "", stored[0] / 1000, candidates(range(50))).similarity
    with np.errstate(invalid="ignore"):
        units = stored / np.linalg.norm(stored, axis=1, keepdims=True)
    np.testing.assert_allclose(similarity, units @ units[0], atol=0.002)


@pytest.mark.parametrize("query", ["", "?!", "\ud800", "_", "\u0301", "a1" * 5000, "word " * 2000])
def test_odd_text_is_ranked_without_error(query):
    assert np.isfinite(rank(query, ["", query, "plain"], [0.1, 0.2, 0.3]).relevance).all()
    assert len(rank(query, []).relevance) == 0


def test_a_long_query_keeps_the_words_at_its_end():
    filler = " ".join(f"x{number}" for number in range(1500))
    assert rank(f"{filler} zebra", ["a horse", "a zebra"]).relevance.argmax() == 1


def test_the_memory_of_dropped_words_is_given_back():
    ranker, slots = Ranker(), range(200)
    ranker.put(slots, [" ".join(f"w{slot * 50 + n}" for n in range(50)) for slot in slots])
    full = ranker.size_bytes
    ranker.drop(slots)
    assert ranker.size_bytes < full / 10


@pytest.mark.parametrize("seed", range(4))
def test_scores_depend_only_on_the_candidates(seed, monkeypatch):
    """Not on earlier writes, on slot numbers, or on rows that a filter left out."""
    monkeypatch.setattr(vectors, "BLOCK_ROWS", 16)
    monkeypatch.setattr(words, "MERGED_POSTINGS", 600)
    monkeypatch.setattr(ranking, "CONTEXT_ROWS", 6)
    monkeypatch.setattr(ranking, "SAMPLE_STEP", 2)
    chance, generator = random.Random(seed), np.random.default_rng(seed)
    vocabulary = " ".join(NOTES.values()).split()

    def some_text():
        return " ".join(chance.choices(vocabulary, k=chance.randrange(9)))

    def some_vector():
        return generator.standard_normal(12, np.float32)

    def write(ranker, rows):
        ranker.put([slot for slot, _ in rows], [row["text"] for _, row in rows])
        for slot, row in dict(rows).items():
            if row["vector"] is not None:
                ranker.put_vectors([slot], row["vector"][np.newaxis])

    def scores(ranker, rows, query, vector):
        files, parts = ([row[column] for row in rows.values()] for column in ("file", "part"))
        return np.array(scores_of(ranker, query, vector, candidates(list(rows), files, parts)))

    followed, stored = Ranker(), {}
    for _ in range(60):
        slots = chance.choices(range(80), k=chance.randrange(12))
        if chance.random() < 0.3:
            followed.drop(slots)
            stored = {slot: row for slot, row in stored.items() if slot not in slots}
        else:
            rows = [
                {
                    "text": some_text(),
                    "vector": some_vector() if chance.random() < 0.9 else None,
                    "file": chance.randrange(6),
                    "part": chance.randrange(6),
                }
                for _ in slots
            ]
            write(followed, list(zip(slots, rows, strict=True)))
            stored.update(zip(slots, rows, strict=True))

        share = chance.choice([0.2, 0.7, 1])
        visible = {slot: stored[slot] for slot in sorted(stored) if chance.random() < share}
        order = chance.sample(range(len(visible)), len(visible))
        shuffled = dict(enumerate(list(visible.values())[index] for index in order))
        fresh = Ranker()
        write(fresh, list(shuffled.items()))
        query = some_text(), some_vector() if chance.random() < 0.8 else None
        np.testing.assert_array_equal(
            scores(followed, visible, *query)[:, order], scores(fresh, shuffled, *query)
        )
