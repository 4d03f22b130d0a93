"""Files rows straight into a palace that has no hub, for shapes that take too long to write or
that only other versions of the core make. Run as a script, it does so in the hub's environment."""

import json
import sys
from functools import cache

BATCH = 2_000


def row(text, wing, room="notes", filed_at="2025-01-01T00:00:00", **metadata):
    labels = {"wing": wing, "room": room, "filed_at": filed_at, **metadata}
    return text, {key: value for key, value in labels.items() if value is not None}


def file_rows(hub, rows, space="cosine", noise=0):
    """Each row becomes a drawer, whose id is `row_` and its position.

    Many equal vectors now and then cut others off in Chroma's approximate index. A little `noise`
    in each prevents that.
    """
    hub.run_python(__file__, hub.palace, space, str(noise), input=json.dumps(rows))


def _store(palace, space, noise, rows):
    import chromadb
    import numpy as np
    from mempalace.embedding import get_embedding_function
    from mempalace.palace import get_collection

    embedder = get_embedding_function()
    if space != "cosine":  # as the core made its collection in its first versions
        chromadb.PersistentClient(palace).create_collection(
            "mempalace_drawers", metadata={"hnsw:space": space}, embedding_function=embedder
        )
    collection = get_collection(palace, create=True)
    if hasattr(embedder, "tokenizer"):
        embedder.tokenizer.no_padding()  # the same vectors, in a fraction of the time
    embed, chance = cache(lambda text: embedder([text])[0]), np.random.default_rng(0)
    for start in range(0, len(rows), BATCH):
        texts, metadatas = map(list, zip(*rows[start : start + BATCH], strict=True))
        ids = [f"row_{start + number}" for number in range(len(texts))]
        exact = [embed(text[:800]) for text in texts]
        vectors = chance.normal(exact, float(noise)).tolist()
        collection.upsert(ids=ids, documents=texts, metadatas=metadatas, embeddings=vectors)


if __name__ == "__main__":
    _store(*sys.argv[1:], json.load(sys.stdin))
