"""The vectors that Chroma has saved, read from its files.

Asking Chroma for them takes twenty times as long, waits for a mine, and can crash the hub if the
files are damaged.
"""

import logging
import pickle
import struct
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from app.extension.storage.rows import Vectors

BYTES_PER_READ = 4_000_000
# The start of header.bin, as hnswlib writes it: a version, two numbers that we do not need, the
# number of entries, the size of one, and where in one the label and the vector begin.
_HEADER = struct.Struct("<i16x4Q")
_VERSION = 1

log = logging.getLogger(__name__)


def saved_vectors(folder: Path, row_ids: Collection[str]) -> Iterator[Vectors]:
    try:
        yield from _read(folder, row_ids)
    except Exception as error:  # Chroma may be saving right now, and a pickle can raise anything
        log.warning("mempalace-gateway: Chroma's saved vectors cannot be read: %r", error)


def _read(folder: Path, row_ids: Collection[str]) -> Iterator[Vectors]:
    with (folder / "index_metadata.pickle").open("rb") as file:
        saved = _DataOnly(file).load()
    labels = (saved if isinstance(saved, dict) else vars(saved))["id_to_label"]
    wanted = {labels[row_id]: row_id for row_id in row_ids if row_id in labels}
    del saved, labels
    header = (folder / "header.bin").read_bytes()
    version, count, size, label_at, vector_at = _HEADER.unpack_from(header)
    if version != _VERSION:
        raise ValueError(f"unknown format {version}")
    entry = np.dtype(
        {
            "names": ["vector", "label"],
            "formats": [f"({(label_at - vector_at) // 4},)<f4", "<u8"],
            "offsets": [vector_at, label_at],
            "itemsize": size,
        }
    )
    with (folder / "data_level0.bin").open("rb") as file:
        while wanted and count > 0:
            entries = np.fromfile(file, entry, min(count, BYTES_PER_READ // size))
            count -= BYTES_PER_READ // size
            ids = [wanted.pop(label, None) for label in entries["label"].tolist()]
            found = [at for at, row_id in enumerate(ids) if row_id]
            yield list(filter(None, ids)), entries["vector"][found]


class _Record:
    """Stands in for the class in which Chroma kept its labels before version 1."""


class _DataOnly(pickle.Unpickler):
    """A pickle can name any code to be run. This one runs none."""

    def find_class(self, module: str, name: str) -> Any:
        return _Record
