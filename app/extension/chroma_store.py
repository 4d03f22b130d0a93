"""Chroma's own tables, read in many short steps: an open read stops searches and writes."""

import json
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from app.extension.probe import Probe
from app.extension.store import PARENT_KEYS, SERVED_KEYS, Clock, Drawer, Head, Row, Scope

LONGEST_READ_S = 0.02
STEPS_PER_LOOK = 2_000  # of SQLite's machine, between looks at the clock
BATCH = 200  # rows with their text
IDS_PER_READ = 1_000
INDEXED_WINDOW = 200_000  # row ids; cut down whenever a read proves too long
SCANNED_WINDOW = 2_000
SMALLEST_WINDOW = 500
FEW_ROWS = 1_500  # up to here, sorting a scope's rows beats walking the dates

_TEXT_KEY = "chroma:document"
_ROW_KEYS = json.dumps([_TEXT_KEY, "wing", "room", "chunk_index", *PARENT_KEYS, *SERVED_KEYS])


def _label(key: str) -> str:
    return f"(SELECT string_value FROM embedding_metadata WHERE id = e.id AND key = '{key}')"


_PARENT = f"coalesce({', '.join(map(_label, PARENT_KEYS))})"


class ChromaStore:
    def __init__(
        self,
        reader: Callable[[], AbstractContextManager[sqlite3.Connection]],
        segment: str,
        clock: Clock,
    ) -> None:
        self._reader = reader
        self._segment = segment  # closets live in the same tables, under another
        self._clock = clock

    def candidates(self, probe: Probe, scope: Scope, below: str | None) -> Iterator[list[Row]]:
        text_filter, values = _text_filter(probe)
        scope_filter, scope_values = _scope_filter(scope)
        sql = f"""
            SELECT e.id, e.embedding_id, t.string_value, {_PARENT}
            FROM embedding_fulltext_search t CROSS JOIN embeddings e ON e.id = t.rowid
            WHERE t.rowid >= :low AND t.rowid < :high AND {text_filter} AND {scope_filter}
            ORDER BY t.rowid DESC LIMIT {BATCH}"""
        ((high,),) = self._read("SELECT coalesce(max(id), 0) + 1 FROM embeddings")
        if below and below.isdecimal():
            high = min(high, int(below))
        window = INDEXED_WINDOW if probe.suits_trigrams else SCANNED_WINDOW
        while high > 0:
            self._clock.between_reads()
            low = high - window
            limit_s = LONGEST_READ_S if window > SMALLEST_WINDOW else None
            try:
                found = self._read(sql, limit_s, low=low, high=high, **values, **scope_values)
            except TimeoutError:
                window = min(window, high) // 4
                continue
            yield [
                Row(row_id, text or "", {PARENT_KEYS[0]: parent}, _place(number))
                for number, row_id, text, parent in found
            ]
            high = found[-1][0] if len(found) == BATCH else low

    def rows(self, drawer_ids: Sequence[str]) -> list[Row]:
        cells = self._read(
            f"""
            WITH wanted(id) AS (
                SELECT id FROM embeddings WHERE segment_id = :segment
                    AND embedding_id IN (SELECT value FROM json_each(:ids))
                UNION SELECT id FROM embedding_metadata WHERE key IN {PARENT_KEYS}
                    AND string_value IN (SELECT value FROM json_each(:ids)))
            SELECT e.id, e.embedding_id, m.key, coalesce(m.string_value, m.int_value)
            FROM wanted CROSS JOIN embeddings e ON e.id = wanted.id
                CROSS JOIN embedding_metadata m ON m.id = e.id
            WHERE e.segment_id = :segment AND +m.key IN (SELECT value FROM json_each(:keys))""",
            ids=json.dumps(drawer_ids),
            keys=_ROW_KEYS,
        )
        metadata: dict[tuple[int, str], dict[str, Any]] = {}
        for number, row_id, key, value in cells:
            metadata.setdefault((number, row_id), {})[key] = value
        return [
            Row(row_id, values.pop(_TEXT_KEY, None) or "", values, _place(number))
            for (number, row_id), values in metadata.items()
        ]

    def lookalikes(self, drawer: Drawer) -> list[str]:
        found = self._read(
            f"""
            SELECT coalesce({_PARENT}, e.embedding_id)
            FROM embedding_metadata m CROSS JOIN embeddings e ON e.id = m.id
            WHERE m.key = '{_TEXT_KEY}' AND m.string_value = :text AND e.segment_id = :segment""",
            text=drawer.rows[0].text,
        )
        return [drawer_id for (drawer_id,) in found]

    def heads(self, scope: Scope) -> Iterator[Head]:
        key, _ = self._narrowest_label(scope)
        if key is None:
            yield from self._walk("SELECT id, id FROM embeddings WHERE true", scope)
            return
        labelled = """
            SELECT rowid, id FROM embedding_metadata WHERE key = :key AND string_value = :value"""
        for value in scope.labels[key]:
            yield from self._walk(labelled, scope, key=key, value=value)

    def newest(self, scope: Scope, at_most: str | None) -> Iterator[Head]:
        if self._narrowest_label(scope)[1] < FEW_ROWS:
            yield from sorted(self.heads(scope), reverse=True)
            return
        since, ceiling = scope.dates or ("\1", "\U0010ffff")
        if at_most is not None:
            ceiling = min(ceiling, at_most + "\1")  # the first text that sorts after it
        filed = """
            FROM embedding_metadata
            WHERE key = 'filed_at' AND string_value >= :since AND string_value < :ceiling"""
        step = 64
        while ceiling > since:
            # Cut between timestamps, never within one: many drawers can share it.
            cut = f"SELECT string_value {filed} ORDER BY string_value DESC LIMIT 1 OFFSET {step}"
            ((floor,),) = self._read(cut, since=since, ceiling=ceiling) or [(since,)]
            ids = [row for (row,) in self._read(f"SELECT id {filed}", since=floor, ceiling=ceiling)]
            yield from sorted(self._heads_of(ids, scope), reverse=True)
            ceiling, step = floor, min(step * 4, IDS_PER_READ)
        if scope.dates is None:
            yield from sorted((h for h in self.heads(scope) if not h.filed_at), reverse=True)

    def _narrowest_label(self, scope: Scope) -> tuple[str | None, int]:
        """The label of the scope that fewest rows carry, and how many, counting up to FEW_ROWS."""
        sql = f"""
            SELECT count(*) FROM (SELECT 1 FROM embedding_metadata WHERE key = :key
                AND string_value IN (SELECT value FROM json_each(:allowed)) LIMIT {FEW_ROWS})"""
        counts = {
            key: self._read(sql, key=key, allowed=json.dumps(values))[0][0]
            for key, values in scope.labels.items()
        }
        return min(counts.items(), key=lambda item: item[1], default=(None, FEW_ROWS))

    def _walk(self, select: str, scope: Scope, **values: str) -> Iterator[Head]:
        sql, last = f"{select} AND rowid > :last ORDER BY rowid LIMIT {IDS_PER_READ}", -1
        while found := self._read(sql, last=last, **values):
            yield from self._heads_of([row for _, row in found], scope)
            last = found[-1][0]

    def _heads_of(self, ids: list[int], scope: Scope) -> Iterator[Head]:
        scope_filter, values = _scope_filter(scope)
        labels = (f"coalesce({_label(key)}, '')" for key in ("filed_at", "wing", "room"))
        sql = f"""
            SELECT coalesce({_PARENT}, e.embedding_id), {", ".join(labels)}
            FROM json_each(:ids) j CROSS JOIN embeddings e ON e.id = j.value WHERE {scope_filter}"""
        for start in range(0, len(ids), IDS_PER_READ):
            self._clock.between_reads()
            found = self._read(sql, ids=json.dumps(ids[start : start + IDS_PER_READ]), **values)
            yield from (Head(filed, drawer, wing, room) for drawer, filed, wing, room in found)

    def _read(self, sql: str, limit_s: float | None = None, /, **values: object) -> list[Any]:
        with self._reader() as reader:
            if limit_s is not None:
                stop_at = time.monotonic() + limit_s
                reader.set_progress_handler(lambda: time.monotonic() > stop_at, STEPS_PER_LOOK)
            try:
                return reader.execute(sql, {"segment": self._segment, **values}).fetchall()
            except sqlite3.OperationalError as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_INTERRUPT:
                    raise TimeoutError from None
                raise


def _place(row_number: int) -> str:
    return f"{row_number:016}"


def _scope_filter(scope: Scope) -> tuple[str, dict[str, str]]:
    conditions, values = ["e.segment_id = :segment"], {}
    for key, allowed in scope.labels.items():
        conditions.append(f"{_label(key)} IN (SELECT value FROM json_each(:{key}))")
        values[key] = json.dumps(allowed)
    if scope.dates:
        conditions.append(f"{_label('filed_at')} >= :since AND {_label('filed_at')} < :before")
        values["since"], values["before"] = scope.dates
    return " AND ".join(conditions), values


def _text_filter(probe: Probe) -> tuple[str, dict[str, str]]:
    conditions, values = ["true"], {}
    if probe.suits_trigrams:
        # In a quoted phrase nothing is special but the quote.
        values["phrases"] = " OR ".join('"{}"'.format(p.replace('"', '""')) for p in probe.pieces)
        conditions.append("embedding_fulltext_search MATCH :phrases")
    elif probe.pieces and not probe.ignores_case:
        values = {f"piece{number}": piece for number, piece in enumerate(probe.pieces)}
        conditions.append(f"({' OR '.join(f'instr(t.string_value, :{name})' for name in values)})")
    if probe.run:
        values["run"] = probe.run
        conditions.append(f"(instr(t.string_value, :run) OR {_PARENT} IS NOT NULL)")
    return " AND ".join(conditions), values
