"""Fill a palace with real text and seeded stand-in vectors: `python -m benchmarks.fill DIR COUNT`.

Embedding 100,000 drawers would take hours. Random vectors cost a search as much as real ones,
but the ranking that they give means nothing.
"""

import hashlib
import itertools
import sys
from datetime import datetime, timedelta

import numpy as np
from mempalace.palace import get_collection

from benchmarks.corpus import passages, source_files

WINGS = [f"project_{number:02}" for number in range(20)]
ROOMS = ["code", "design", "problems", "testing", "decisions", "operations", "notes"]
FIRST_DAY = datetime(2025, 1, 1)
SPAN = timedelta(days=364)
BATCH = 2_000
DIMENSIONS = 384


def rows(count):
    texts = (
        (number, path, index, passage)
        for number, path in enumerate(source_files())
        for index, passage in enumerate(passages(path))
    )
    for position, (number, path, index, passage) in enumerate(itertools.islice(texts, count)):
        text, first_line, last_line = passage
        wing, room = WINGS[number % len(WINGS)], ROOMS[number % len(ROOMS)]
        digest = hashlib.sha256(f"{number}:{index}".encode()).hexdigest()[:24]
        metadata = {
            "wing": wing,
            "room": room,
            "source_file": f"/corpus/{number}/{path.name}",
            "chunk_index": index,
            "line_start": first_line,
            "line_end": last_line,
            "added_by": "miner@bench",
            "filed_at": (FIRST_DAY + SPAN * position / count).isoformat(),
        }
        yield f"drawer_{wing}_{room}_{digest}", text, metadata


def fill(palace, count):
    collection = get_collection(palace, create=True)
    generator = np.random.default_rng(7)
    remaining = rows(count)
    while batch := list(itertools.islice(remaining, BATCH)):
        ids, documents, metadatas = map(list, zip(*batch, strict=True))
        vectors = generator.standard_normal((len(ids), DIMENSIONS), dtype=np.float32)
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        collection.upsert(
            ids=ids, documents=documents, metadatas=metadatas, embeddings=vectors.tolist()
        )
    if collection.count() < count:
        sys.exit(f"This machine's Python sources give only {collection.count()} drawers.")


if __name__ == "__main__":
    fill(sys.argv[1], int(sys.argv[2]))
