"""Indexes a whole palace's words in a second process, while the hub builds the catalog.

That uses another core, and the hub keeps none of the memory that the work takes.
"""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from typing import IO

import numpy as np
from numpy.typing import NDArray

from app.extension.index.words import KnownWords, WordIndex
from app.extension.storage.rows import Row

ROWS_WITHOUT_HELP = 2_000  # up to here, the work takes less time than starting a process


class FirstWords:
    def __init__(self) -> None:
        self._index, self._known_words = WordIndex(), KnownWords()
        self._rows_taken = 0
        self._helper: subprocess.Popen[bytes] | None = None

    def put(self, slots: NDArray[np.intp], rows: list[Row]) -> None:
        self._rows_taken += len(rows)
        if self._rows_taken <= ROWS_WITHOUT_HELP:
            self._index.put(slots, rows, self._known_words)
            return
        if self._helper is None:
            self._helper = subprocess.Popen(
                [sys.executable, "-P", "-m", __name__],
                env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                start_new_session=True,  # Ctrl-C is for the hub
            )
            _send(self._helper.stdin, self._index)
        _send(self._helper.stdin, (slots, list(map(tuple, rows))))

    def finish(self) -> WordIndex:
        if self._helper is None:
            return self._index
        index: WordIndex = pickle.loads(self._helper.communicate()[0])
        return index

    def abandon(self) -> None:
        if self._helper:
            self._helper.kill()
            self._helper.wait()


def _send(pipe: IO[bytes] | None, message: object) -> None:
    assert pipe
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _help() -> None:
    """Takes rows until its input ends, and then answers with the index."""
    index, known_words = pickle.load(sys.stdin.buffer), KnownWords()
    with suppress(EOFError):
        while True:
            slots, rows = pickle.load(sys.stdin.buffer)
            index.put(slots, list(map(Row._make, rows)), known_words)
    _send(sys.stdout.buffer, index)


if __name__ == "__main__":
    _help()
