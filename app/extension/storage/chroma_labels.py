"""Prints the labels under which Chroma has saved some rows' vectors.

It runs as a script: the file is a pickle of every id, which would hold up the hub while it is
read, and leave its memory in pieces. It takes the file's name, and a JSON list of ids as input.
"""

import json
import pickle
import sys
from pathlib import Path
from typing import Any


class _Record:
    """Stands in for the class in which Chroma kept its labels before version 1."""


class _DataOnly(pickle.Unpickler):
    """A pickle can name any code to be run. This one runs none."""

    def find_class(self, module: str, name: str) -> Any:
        return _Record


if __name__ == "__main__":
    with Path(sys.argv[1]).open("rb") as file:
        saved = _DataOnly(file).load()
    labels = (saved if isinstance(saved, dict) else vars(saved))["id_to_label"]
    print(json.dumps([labels.get(row_id) for row_id in json.load(sys.stdin)]))
