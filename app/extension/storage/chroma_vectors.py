"""The vectors that Chroma has saved, read from its files.

Asking Chroma for them takes twenty times as long, waits for a mine, and can crash the hub if the
files are damaged.
"""

import logging
import struct
import subprocess
import sys
from collections.abc import Collection, Iterator
from pathlib import Path

import numpy as np
from pydantic_core import from_json, to_json

from app.extension.storage.rows import Vectors

BYTES_PER_READ = 4_000_000
# The start of header.bin, as hnswlib writes it: a version, two numbers that we do not need, the
# number of entries, the size of one, and where in one the label and the vector begin.
_HEADER = struct.Struct("<i16x4Q")
_VERSION = 1
_LABELS_SCRIPT = str(Path(__file__).with_name("chroma_labels.py"))

log = logging.getLogger(__name__)


def saved_vectors(folder: Path, row_ids: Collection[str]) -> Iterator[Vectors]:
    try:
        yield from _read(folder, row_ids)
    except (OSError, ValueError, struct.error, subprocess.CalledProcessError) as error:
        # They are damaged, or Chroma is saving them right now.
        log.warning("mempalace-gateway: Chroma's saved vectors cannot be read: %r", error)


def _read(folder: Path, row_ids: Collection[str]) -> Iterator[Vectors]:
    command = [sys.executable, "-I", "-S", _LABELS_SCRIPT, f"{folder}/index_metadata.pickle"]
    ids = list(row_ids)
    printed = subprocess.run(command, input=to_json(ids), capture_output=True, check=True).stdout
    wanted = dict(zip(from_json(printed), ids, strict=True))
    wanted.pop(None, None)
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
            here = [wanted.pop(label, None) for label in entries["label"].tolist()]
            found = [at for at, row_id in enumerate(here) if row_id]
            yield list(filter(None, here)), entries["vector"][found]
