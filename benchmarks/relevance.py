"""`make relevance SETS=DIR`: recall at 5 of the gateway on an extended hub, beside a stock hub.

DIR is a set, or a folder of sets. docs/search.md describes their format and the method.
"""

import argparse
import hashlib
import json
import random
import shutil
import subprocess
import sys
from functools import partial
from itertools import compress, cycle
from pathlib import Path
from statistics import mean

from app.demo.palace import private_environment
from benchmarks.measure import table
from benchmarks.palaces import copy_of
from tests.support.processes import CACHE, ROOT, Gateway, Hub, make_home

LIMIT = 5
FOREIGN_QUESTIONS = 100  # of each other set, which a palace cannot answer


def read_lines(path):
    with path.open(encoding="utf-8-sig") as lines:
        return [json.loads(line) for line in lines if line.strip()]


def palace_for(folder):
    """The palace that holds a set's documents. It is built once for each content."""
    source = folder / "documents.jsonl"
    home = make_home(CACHE / "relevance" / hashlib.sha256(source.read_bytes()).hexdigest()[:16])
    if not (home / "finished").exists():
        print(f"Building the palace for {folder.name}, once.", file=sys.stderr)
        shutil.rmtree(home / "palace", ignore_errors=True)
        command = [sys.executable, "-m", "benchmarks.file_documents", home, source]
        environment = private_environment(home)
        subprocess.run(command, env=environment, cwd=ROOT, check=True, stdout=subprocess.PIPE)
        (home / "finished").touch()
    return home / "palace"


def share_found(question, hits):
    """The share of a question's evidence that is in these hits, each a file's name and a text."""

    def is_found(evidence):
        passages = [
            " ".join(one.split()) for one in evidence.get("holds_any") or [evidence["holds"]]
        ]
        texts = [
            " ".join(text.split()) for name, text in hits if name == Path(evidence["file"]).name
        ]
        return any(passage in text for passage in passages for text in texts)

    return mean(map(is_found, question["evidence"]))


def ask_gateway(gateway, query, wing):
    """The hits, and whether the gateway calls them weak."""
    answer = gateway.ask("semantic", query=query, wing=wing, limit=LIMIT)
    hits = [(result["source"]["file"], result["text"]) for result in answer["results"]]
    return hits, any(notice["code"] == "weak_match" for notice in answer["notices"])


def score_gateway(palace, questions, foreign_queries):
    """The share found for each question, and how often `weak_match` comes: with a page that has
    some of the evidence, and with a question from another set."""
    wings = cycle(sorted({question["wing"] for question in questions}))
    with copy_of(palace) as home, Hub(home, extended=True) as hub, Gateway(home, hub) as gateway:
        ask = partial(ask_gateway, gateway.with_its_index())
        pages, flags = zip(*(ask(one["query"], one["wing"]) for one in questions), strict=True)
        shares = list(map(share_found, questions, pages))
        rightly = [ask(query, next(wings))[1] for query in foreign_queries]
        return shares, list(compress(flags, shares)), rightly


def score_stock_hub(palace, questions):
    def share(hub, question, **options):
        asked = {"query": question["query"], "wing": question["wing"], "limit": LIMIT}
        results = hub.call("search", **asked, **options)["results"]
        return share_found(question, [(one["source_file"], one["text"]) for one in results])

    with copy_of(palace) as home, Hub(home) as hub:
        strategies = {}, {"candidate_strategy": "union"}
        return [[share(hub, one, **options) for one in questions] for options in strategies]


def percent(values):
    return f"{100 * mean(values):.1f}" if values else ""


def recall_rows(name, questions, columns):
    """One row for the set, and one for each kind of question that it has."""
    yield [name, len(questions), *map(percent, columns)]
    for kind in sorted({question["kind"] for question in questions if "kind" in question}):
        chosen = [question.get("kind") == kind for question in questions]
        yield [f"{name}, {kind}", sum(chosen), *(percent([*compress(c, chosen)]) for c in columns)]


def questions_of(folder, at_most):
    questions = [one for one in read_lines(folder / "questions.jsonl") if one["evidence"]]
    random.Random(0).shuffle(questions)  # so that a capped run covers every wing
    return questions[:at_most]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", type=Path, help="a set, or a folder of sets")
    parser.add_argument("--questions", type=int, help="ask at most this many from each set")
    parser.add_argument("--no-stock", action="store_true", help="score only the gateway")
    options = parser.parse_args()
    folders = sorted(path.parent for path in options.sets.glob("**/questions.jsonl"))
    if not folders:
        parser.error(f"there is no questions.jsonl under {options.sets}")
    if options.questions is not None and options.questions < 1:
        parser.error("--questions must be at least 1")

    sets = {folder: questions_of(folder, options.questions) for folder in folders}
    recalls, weak = [], []
    for folder, questions in sets.items():
        others = (sets[other][:FOREIGN_QUESTIONS] for other in sets if other != folder)
        foreign = [question["query"] for questions in others for question in questions]
        palace = palace_for(folder)
        stock = [] if options.no_stock else score_stock_hub(palace, questions)
        shares, wrongly, rightly = score_gateway(palace, questions, foreign)
        recalls += recall_rows(folder.name, questions, [*stock, shares])
        weak.append([folder.name, percent(rightly), percent(wrongly)])

    stock_header = [] if options.no_stock else ["Stock hub", "Stock hub, union"]
    print(f"\nRecall at {LIMIT}, in percent.\n")
    print(table(["Set", "Questions", *stock_header, "Gateway"], recalls))
    print("\nPages with the notice weak_match, in percent.\n")
    print(table(["Palace", "Other sets' questions", "Its own, answered"], weak))


if __name__ == "__main__":
    main()
