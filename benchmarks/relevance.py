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
from pathlib import Path
from statistics import mean

from app.demo.palace import private_environment
from benchmarks.measure import table
from benchmarks.palaces import copy_of
from tests.support.processes import CACHE, ROOT, Gateway, Hub, make_home

LIMIT = 5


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


def recall(questions, search):
    """The mean share of a question's evidence that `search` finds, as a percentage."""

    def share_found(question):
        hits = search(question["query"], question["wing"])
        return mean(
            any(
                name == Path(evidence["file"]).name and evidence["holds"] in text
                for name, text in hits
            )
            for evidence in question["evidence"]
        )

    return f"{100 * mean(map(share_found, questions)):.1f}"


def ask_gateway(gateway, query, wing):
    results = gateway.ask("semantic", query=query, wing=wing, limit=LIMIT)["results"]
    return [(result["source"]["file"], result["text"]) for result in results]


def ask_hub(hub, query, wing, **options):
    results = hub.call("search", query=query, wing=wing, limit=LIMIT, **options)["results"]
    return [(result["source_file"], result["text"]) for result in results]


def score_gateway(palace, questions):
    with (
        copy_of(palace) as home,
        Hub(home, extended=True) as hub,
        Gateway(home, hub) as gateway,
    ):
        return recall(questions, partial(ask_gateway, gateway.with_its_index()))


def score_stock_hub(palace, questions):
    with copy_of(palace) as home, Hub(home) as hub:
        plain = partial(ask_hub, hub)
        return recall(questions, plain), recall(
            questions, partial(plain, candidate_strategy="union")
        )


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

    rows = []
    for folder in folders:
        questions = read_lines(folder / "questions.jsonl")
        random.Random(0).shuffle(questions)  # so that a capped run covers every wing
        questions = questions[: options.questions]
        palace = palace_for(folder)
        stock = () if options.no_stock else score_stock_hub(palace, questions)
        rows.append([folder.name, len(questions), *stock, score_gateway(palace, questions)])

    stock_header = [] if options.no_stock else ["Stock hub", "Stock hub, union"]
    print(f"\nRecall at {LIMIT}, in percent.\n")
    print(table(["Set", "Questions", *stock_header, "Gateway"], rows))


if __name__ == "__main__":
    main()
