"""File each document as one drawer: `python -m benchmarks.file_documents DIR`, as JSON on stdin.

It is a process of its own, since the core reads its environment when it is imported.
"""

import json
import sys

from mempalace.embedding import get_embedding_function
from mempalace.palace import get_collection

BATCH = 500


def file_as_drawers(palace, documents):
    collection = get_collection(palace, create=True)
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


if __name__ == "__main__":
    file_as_drawers(sys.argv[1], json.load(sys.stdin))
