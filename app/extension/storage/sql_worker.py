"""A process that runs queries on an SQLite file, read-only. See `sql.py` for why.

It is run as a script, and imports nothing of ours.
"""

import pickle
import sqlite3
import sys
import time
from functools import lru_cache
from pathlib import Path

RETRY_EVERY_S = 0.001


@lru_cache(maxsize=1)
def connection_to(path: Path, _version: object) -> sqlite3.Connection:
    """Opening costs more than most reads. An idle connection holds no lock."""
    connection = sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=0)
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    return connection


def run(path: Path, timeout_s: float, sql: str, values: dict[str, object]) -> object:
    # SQLite's own waiting sleeps up to 100 ms at a time, and so misses the gaps between writes.
    give_up_at = time.monotonic() + timeout_s
    while True:
        try:
            # Opened again after any change, since a repair or a restore replaces the file.
            stat = path.stat()
            connection = connection_to(path, (stat.st_ino, stat.st_ctime_ns))
            return connection.execute(sql, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            is_busy = getattr(error, "sqlite_errorcode", 0) & 0xFF == sqlite3.SQLITE_BUSY
            if not is_busy or time.monotonic() > give_up_at:
                return error
        time.sleep(RETRY_EVERY_S)


def main() -> None:
    while True:
        try:
            query = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        sys.stdout.buffer.write(pickle.dumps(run(*query)))
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
