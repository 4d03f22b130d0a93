"""Fill a palace with real text and stand-in vectors: `python -m benchmarks.fill HOME COUNT`.

It is a process of its own, since the core reads its environment when it is imported.
"""

import hashlib
import itertools
import json
import os
import sys
from datetime import datetime, timedelta
from pathlib import Path

from mempalace.embedding import get_embedding_function
from mempalace.palace import get_collection

from benchmarks.corpus import passages, source_files
from benchmarks.stand_ins import near_real_vectors, wide_vector

WINGS = [f"project_{number:02}" for number in range(20)]
ROOMS = ["code", "design", "problems", "testing", "decisions", "operations", "notes"]
FIRST_FILED, FILED_OVER = datetime(2025, 1, 1), timedelta(days=364)
FIRST_AUTHORED, AUTHORED_DAYS = datetime(2021, 1, 1, 12), 4 * 365
BATCH = 5_000
SAMPLED = 5_000


def rows(count):
    """The files are used again, in other folders, if this machine has too few."""
    texts = (
        (number, path, index, passage)
        for number, path in enumerate(itertools.cycle(source_files()))
        for index, passage in enumerate(passages(path))
    )
    for position, (number, path, index, passage) in enumerate(itertools.islice(texts, count)):
        text, first_line, last_line = passage
        wing, room = WINGS[number % len(WINGS)], ROOMS[number % len(ROOMS)]
        digest = hashlib.sha256(f"{number}:{index}".encode()).hexdigest()[:24]
        authored = FIRST_AUTHORED + timedelta(days=number * 37 % AUTHORED_DAYS)
        metadata = {
            "wing": wing,
            "room": room,
            "source_file": f"/corpus/{number}/{path.name}",
            "chunk_index": index,
            "line_start": first_line,
            "line_end": last_line,
            "added_by": "miner@bench",
            "filed_at": (FIRST_FILED + FILED_OVER * position / count).isoformat(),
            "authored_at": authored.isoformat(),
        }
        yield f"drawer_{wing}_{room}_{digest}", text, metadata


def vectors_for(texts):
    if os.environ.get("MEMPALACE_EMBEDDING_API_URL"):
        return map(wide_vector, texts)
    embed = get_embedding_function()
    embed.tokenizer.no_padding()  # the same vectors, in a fraction of the time
    return iter(near_real_vectors(texts, embed))


def fill(home, count):
    drawers = list(rows(count))
    # Queries come from this sample, as the machine's Python sources may change after today.
    (home / "sample.json").write_text(json.dumps(drawers[:: max(1, count // SAMPLED)]))
    collection = get_collection(str(home / "palace"), create=True)
    vectors = vectors_for([text for _, text, _ in drawers])
    for start in range(0, count, BATCH):
        ids, texts, metadatas = map(list, zip(*drawers[start : start + BATCH], strict=True))
        embeddings = [vector.tolist() for vector in itertools.islice(vectors, BATCH)]
        collection.upsert(ids=ids, documents=texts, metadatas=metadatas, embeddings=embeddings)
        print(f"{start + len(ids):,} drawers", end="\r", file=sys.stderr)


if __name__ == "__main__":
    fill(Path(sys.argv[1]), int(sys.argv[2]))
