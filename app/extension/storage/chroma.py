"""Chroma's own tables, read in short steps, since a write has to wait for an open read."""

import json
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import from_json

from app.contract.records import METADATA_KEYS, PARENT_KEYS
from app.contract.tools import Fault
from app.extension.faults import Failure
from app.extension.storage.pieces import TRIGRAM, Pieces
from app.extension.storage.rows import Drawer, Numbers, Row, join_rows
from app.extension.storage.sql import SqlFile
from app.extension.writes import Writes

# Each of these keeps one read to some 20 ms at 100,000 drawers.
NUMBERS_PER_READ = 2_000
TEXTS_PER_READ = 250
ROWS_PER_READ = 1_000
FEW_ROWS = 1_000  # up to here, reading a scope's rows beats asking the trigram index

_TEXT_KEY = "chroma:document"
_ROW_KEYS = ", ".join(f"'{key}'" for key in ("wing", "room", *PARENT_KEYS, *sorted(METADATA_KEYS)))
_TEXT = f"(SELECT string_value FROM embedding_metadata WHERE id = e.id AND key = '{_TEXT_KEY}')"
_ROW = f"""e.embedding_id, {_TEXT},
    (SELECT json_group_object(key, coalesce(string_value, int_value)) FROM embedding_metadata
        WHERE id = e.id AND +key IN ({_ROW_KEYS})), e.id"""
# The two keys are neighbours in the index, so one seek finds either.
_PARENT = f"""(SELECT string_value FROM embedding_metadata WHERE id = e.id
    AND key BETWEEN '{min(PARENT_KEYS)}' AND '{max(PARENT_KEYS)}' AND +key IN {PARENT_KEYS})"""
# Chroma keeps other collections, such as the core's index of files, in the same tables.
_SEGMENT = """SELECT s.id FROM segments s JOIN collections c ON c.id = s.collection
    WHERE c.name = :collection AND s.scope = 'METADATA'"""
_COLUMNS = {
    "collections": {"id", "name"},
    "segments": {"id", "collection", "scope"},
    "max_seq_id": {"segment_id", "seq_id"},
    "embeddings": {"id", "segment_id", "embedding_id", "seq_id"},
    "embedding_metadata": {"id", "key", "string_value", "int_value"},
    "embedding_fulltext_search": {"string_value"},
    "embeddings_queue": {"seq_id", "topic", "id", "vector", "encoding"},
}


class Version(NamedTuple):
    """How far the drawers have been written. `sequence` rises with every row that changes."""

    collection_id: str
    sequence: int


class Changes(NamedTuple):
    row_ids: set[str]
    vectors: dict[str, NDArray[np.float32]]
    is_whole: bool  # if not, deleted rows and vectors may be missing


class ChromaStore:
    """Reads drawers with SQL, so that it needs none of the core's locks."""

    def __init__(self, file: SqlFile, collection: str, writes: Writes) -> None:
        self._file = file
        self._collection = collection
        self._writes = writes

    def has_known_tables(self) -> bool:
        """The check that stands in for pinning Chroma's version. A new palace has no file yet."""
        if not self._file.path.exists():
            return True
        sql = "SELECT name FROM pragma_table_info(:table)"
        return all(
            columns <= {name for (name,) in self._file.read(sql, table=table)}
            for table, columns in _COLUMNS.items()
        )

    def version(self) -> Version:
        found = self._read(f"""
            SELECT s.collection, (SELECT seq_id FROM max_seq_id WHERE segment_id = s.id)
            FROM segments s WHERE s.id = ({_SEGMENT})""")
        if not found:
            raise Failure(Fault.NO_PALACE)
        ((collection_id, sequence),) = found
        if isinstance(sequence, bytes):  # as Chroma stored it before 1.0
            sequence = int.from_bytes(sequence, "big")
        return Version(collection_id, sequence or 0)

    def drawers(self, ids: Sequence[str]) -> dict[str, Drawer]:
        sql = f"""
            WITH wanted(id) AS (
                SELECT id FROM embeddings WHERE segment_id = ({_SEGMENT})
                    AND embedding_id IN (SELECT value FROM json_each(:ids))
                UNION SELECT id FROM embedding_metadata WHERE key IN {PARENT_KEYS}
                    AND string_value IN (SELECT value FROM json_each(:ids)))
            SELECT {_ROW} FROM wanted CROSS JOIN embeddings e ON e.id = wanted.id
            WHERE +e.segment_id = ({_SEGMENT})"""
        found = self._writes.between_edits(
            lambda: join_rows(self._rows(sql, ids=json.dumps(ids))),
            lambda drawers: [drawer.id for drawer in drawers.values() if drawer.is_chunked],
        )
        return {drawer_id: found[drawer_id] for drawer_id in ids if drawer_id in found}

    def rows(self, row_ids: Sequence[str]) -> list[Row]:
        sql = f"""SELECT {_ROW} FROM embeddings e WHERE segment_id = ({_SEGMENT})
            AND embedding_id IN (SELECT value FROM json_each(:ids))"""
        return self._rows(sql, ids=json.dumps(row_ids))

    def all_rows(self) -> Iterator[list[Row]]:
        sql = f"""SELECT {_ROW} FROM embeddings e WHERE +segment_id = ({_SEGMENT}) AND id > :last
            ORDER BY id LIMIT {ROWS_PER_READ}"""
        last = -1
        while rows := self._rows(sql, last=last):
            yield rows
            last = rows[-1].number

    def count(self) -> int:
        ((count,),) = self._read(f"SELECT count(*) FROM embeddings WHERE segment_id = ({_SEGMENT})")
        return int(count)

    def all_row_ids(self) -> set[str]:
        sql = f"""SELECT embedding_id FROM embeddings WHERE segment_id = ({_SEGMENT})
            AND embedding_id > :last ORDER BY embedding_id LIMIT {20 * ROWS_PER_READ}"""
        ids: list[str] = []
        while page := self._read(sql, last=ids[-1] if ids else ""):
            ids += [row_id for (row_id,) in page]
        return set(ids)

    def changes(self, old: Version, new: Version) -> Changes:
        """From Chroma's log of writes, which it cuts back whenever it saves its vectors."""
        log = self._read(
            """SELECT seq_id, topic LIKE '%' || :id, id, iif(encoding = 'FLOAT32', vector, NULL)
            FROM embeddings_queue WHERE seq_id BETWEEN :old AND :new ORDER BY seq_id""",
            id=new.collection_id,
            old=old.sequence,
            new=new.sequence,
        )
        later = [entry for entry in log if entry[0] > old.sequence]
        is_whole = len(later) < len(log) or len(later) == new.sequence - old.sequence
        ours = [(row_id, vector) for _, is_ours, row_id, vector in later if is_ours]
        row_ids = {row_id for row_id, _ in ours}
        if not is_whole:
            sql = f"""SELECT embedding_id FROM embeddings WHERE +segment_id = ({_SEGMENT})
                AND seq_id > iif(typeof(seq_id) = 'blob', :as_bytes, :old)"""
            written = self._read(sql, old=old.sequence, as_bytes=old.sequence.to_bytes(8, "big"))
            row_ids.update(row_id for (row_id,) in written)
        vectors = {row_id: np.frombuffer(vector, "<f4") for row_id, vector in ours if vector}
        return Changes(row_ids, vectors, is_whole)

    def candidates(self, pieces: Pieces, numbers: Numbers) -> Iterator[tuple[list[Row], int]]:
        text_filter, values = _text_filter(pieces)
        sql = f"""
            SELECT e.embedding_id, t.string_value, {_PARENT}
            FROM json_each(:numbers) j CROSS JOIN embeddings e ON e.id = j.value
                CROSS JOIN embedding_metadata t ON t.id = e.id AND t.key = '{_TEXT_KEY}'
            WHERE {text_filter}"""
        for offered, floor in self._offered(pieces, np.sort(numbers, kind="stable")):
            for start in range(0, len(offered), TEXTS_PER_READ):
                batch = offered[start : start + TEXTS_PER_READ].tolist()
                found = self._read(sql, numbers=json.dumps(batch), **values)
                rows = [Row(id_, text or "", {PARENT_KEYS[0]: of}) for id_, text, of in found]
                yield rows, batch[-1]
            yield [], floor

    def _offered(self, pieces: Pieces, numbers: Numbers) -> Iterator[tuple[Numbers, int]]:
        """Those of the ascending `numbers` that the trigram index offers, from the top down."""
        if len(numbers) <= FEW_ROWS or not pieces.suit_trigrams:
            yield numbers[::-1], 0
            return
        # Bounded by count and not by a range of rows: the index reads as much for a narrow range.
        sql = f"""SELECT rowid FROM embedding_fulltext_search(:pieces)
            WHERE rowid < :high AND rowid >= :low ORDER BY rowid DESC LIMIT {NUMBERS_PER_READ}"""
        query, high = " OR ".join(map(_trigrams_of, pieces.texts)), int(numbers[-1]) + 1
        while high:
            found = self._read(sql, pieces=query, high=high, low=int(numbers[0]))
            high = found[-1][0] if len(found) == NUMBERS_PER_READ else 0
            offered = np.array(found, dtype=np.int64).reshape(-1)
            yield offered[numbers[np.searchsorted(numbers, offered)] == offered], high

    def _rows(self, sql: str, /, **values: object) -> list[Row]:
        found = self._read(sql, **values)
        return [Row(id_, text or "", from_json(labels), n) for id_, text, labels, n in found]

    def _read(self, sql: str, /, **values: object) -> list[Any]:
        return self._file.read(sql, collection=self._collection, **values)


def _trigrams_of(piece: str) -> str:
    """Every third trigram, close together: nearly as rare as the phrase, at half the cost."""
    starts = [*range(0, len(piece) - TRIGRAM, TRIGRAM), len(piece) - TRIGRAM]
    trigrams = list(dict.fromkeys(piece[at : at + TRIGRAM] for at in starts))
    # Indentation is in every row of mined code, many times over.
    telling = [trigram for trigram in trigrams if "  " not in trigram] or trigrams[:1]
    # Inside quotes nothing is special but the quote.
    quoted = ('"{}"'.format(trigram.replace('"', '""')) for trigram in telling)
    return f"NEAR({' '.join(quoted)}, {len(piece)})"


def _text_filter(pieces: Pieces) -> tuple[str, dict[str, str]]:
    if not pieces.texts or pieces.ignores_case:
        return "true", {}
    values = {f"piece{number}": piece for number, piece in enumerate(pieces.texts)}
    holds_a_piece = " OR ".join(f"instr(t.string_value, :{name})" for name in values)
    could_match = f"instr(t.string_value, :run) OR {_PARENT} IS NOT NULL"
    return f"({holds_a_piece}) AND ({could_match})", values | {"run": pieces.run}
