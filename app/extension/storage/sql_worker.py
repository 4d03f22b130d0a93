"""A process that runs queries on an SQLite file, read-only. See `sql.py` for why.

It is run as a script, and imports nothing of ours.
"""

import pickle
import sqlite3
import sys
from contextlib import closing


def main() -> None:
    while True:
        try:
            uri, timeout_s, sql, values = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        try:
            # A new connection each time, since a repair replaces the file.
            with closing(sqlite3.connect(uri, uri=True, timeout=timeout_s)) as connection:
                result: object = connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            result = error
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
