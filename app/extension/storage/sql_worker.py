"""A process that runs queries on an SQLite file, read-only. See `sql.py` for why.

It is run as a script, and imports nothing of ours.
"""

import pickle
import sqlite3
import sys
from functools import lru_cache
from pathlib import Path


@lru_cache(maxsize=1)
def connection_to(path: Path, timeout_s: float, _version: object) -> sqlite3.Connection:
    """Opening costs more than most reads. An idle connection holds no lock."""
    return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True, timeout=timeout_s)


def main() -> None:
    while True:
        try:
            path, timeout_s, sql, values = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            # Opened again after any change, since a repair or a restore replaces the file.
            stat = path.stat()
            connection = connection_to(path, timeout_s, (stat.st_ino, stat.st_ctime_ns))
            result: object = connection.execute(sql, values).fetchall()
        except (sqlite3.Error, OSError) as error:
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
