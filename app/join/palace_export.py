"""A program that prints each row of a palace as a line of JSON: its id, text and metadata.

The devbox's own MemPalace runs it, so it imports nothing of ours and keeps to Python 3.9.
"""

import json
import shutil
import signal
import sqlite3
import sys
from contextlib import closing, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TextIO

ROWS_PER_PAGE = 5_000


def safe_to_open(palace: Path, scratch: Path) -> Path:
    """Copies the palace, unless its drawers are on a database server. The core writes to a palace
    that it opens, may set its vector index aside, and can fail a running hub's searches."""
    databases = [*palace.glob("chroma.sqlite3"), *palace.glob("*_exact.sqlite3")]
    if not databases:
        return palace
    for file in databases:
        source = sqlite3.connect(f"{file.as_uri()}?mode=ro", uri=True)
        with closing(source), closing(sqlite3.connect(scratch / file.name)) as copy:
            source.backup(copy)
    for file in palace.glob("*.json"):
        shutil.copy(file, scratch)
    return scratch


def export(palace: Path, output: TextIO) -> None:
    from mempalace.backends.base import CollectionNotInitializedError
    from mempalace.palace import get_collection

    try:
        # Nothing is embedded, so it does not matter which model this shell is set up for.
        collection = get_collection(str(palace), create=False, _skip_identity_check=True)
    except CollectionNotInitializedError:
        return
    for offset in range(0, collection.count(), ROWS_PER_PAGE):
        page = collection.get(
            limit=ROWS_PER_PAGE, offset=offset, include=["documents", "metadatas"]
        )
        for at, row_id in enumerate(page["ids"]):
            row = [row_id, page["documents"][at] or "", page["metadatas"][at] or {}]
            print(json.dumps(row), file=output)


if __name__ == "__main__":
    rows = sys.stdout
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # or the copy would stay behind
    with TemporaryDirectory(prefix="mempalace-join-") as folder, redirect_stdout(sys.stderr):
        export(safe_to_open(Path(sys.argv[1]), Path(folder)), rows)
