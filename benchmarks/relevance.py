"""`make relevance SETS=DIR`: recall at 5 of the gateway on an extended hub, beside a stock hub.

DIR is a set, or a folder of sets. docs/search.md describes their format and the method.
"""

import argparse
import hashlib
import json
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import mean, median

from app.demo.palace import private_environment
from benchmarks.measure import table
from benchmarks.palaces import copy_of
from tests.support.processes import CACHE, Gateway, Hub, make_home

LIMIT = 5
LONG_FILE_CHARACTERS = 1_600  # two of the miner's chunks
BATCH = 500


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
        documents = read_lines(source)
        if median(len(document["text"]) for document in documents) > LONG_FILE_CHARACTERS:
            mine(home, documents)
        else:
            # In a process of its own, since the core reads its environment when it is imported.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                pool.submit(file_as_drawers, home, documents).result()
        (home / "finished").touch()
    return home / "palace"


def mine(home, documents):
    for document in documents:
        path = home / "files" / document["wing"] / document["file"]
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(document["text"], encoding="utf-8")
    for wing in sorted({document["wing"] for document in documents}):
        core = [sys.executable, "-m", "mempalace", "--palace", home / "palace"]
        command = [*core, "mine", home / "files" / wing, "--mode", "projects", "--wing", wing]
        subprocess.run(command, env=private_environment(home), check=True, stdout=subprocess.PIPE)


def file_as_drawers(home, documents):
    environment = private_environment(home)
    os.environ.clear()
    os.environ.update(environment)
    from mempalace.embedding import get_embedding_function
    from mempalace.palace import get_collection

    collection = get_collection(str(home / "palace"), create=True)
    embed = get_embedding_function()
    embed.tokenizer.no_padding()  # gives the same vectors in a fraction of the time
    for start in range(0, len(documents), BATCH):
        batch = documents[start : start + BATCH]
        collection.upsert(
            ids=[f"drawer_{start + number}" for number in range(len(batch))],
            documents=[document["text"] for document in batch],
            embeddings=[embed([document["text"]])[0].tolist() for document in batch],
            metadatas=[
                {
                    "wing": document["wing"],
                    "room": "general",
                    "source_file": document["file"],
                    "chunk_index": 0,
                    "added_by": "relevance",
                    "filed_at": "2025-01-01T00:00:00",
                }
                for document in batch
            ],
        )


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
