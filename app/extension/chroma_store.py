"""Chroma's own tables, read in many short steps: an open read stops searches and writes."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from app.extension.probe import TRIGRAM, Probe
from app.extension.store import PARENT_KEYS, SERVED_KEYS, Clock, Drawer, Head, Row, Scope

# Each of these keeps one read to some 20 ms at 100,000 drawers.
HITS_PER_READ = 2_000
TEXTS_PER_READ = 250
IDS_PER_READ = 1_000
FEW_ROWS = 1_500  # up to here, sorting a scope's rows beats walking the dates

_ABOVE_ALL_IDS = 2**63 - 1
_TEXT_KEY = "chroma:document"
_ROW_KEYS = json.dumps([_TEXT_KEY, "wing", "room", "chunk_index", *PARENT_KEYS, *SERVED_KEYS])


def _label(key: str) -> str:
    return f"(SELECT string_value FROM embedding_metadata WHERE id = e.id AND key = '{key}')"


# The two keys are neighbours in the index, so one seek finds either.
_PARENT = f"""(SELECT string_value FROM embedding_metadata WHERE id = e.id
    AND key BETWEEN '{min(PARENT_KEYS)}' AND '{max(PARENT_KEYS)}' AND +key IN {PARENT_KEYS})"""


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
            FROM json_each(:ids) j CROSS JOIN embeddings e ON e.id = j.value
                CROSS JOIN embedding_metadata t ON t.id = e.id AND t.key = '{_TEXT_KEY}'
            WHERE {text_filter} AND {scope_filter}"""
        high = int(below) if below and below.isdecimal() else _ABOVE_ALL_IDS
        for ids in self._hits(probe, min(high, _ABOVE_ALL_IDS)):
            self._clock.between_reads()
            found = self._read(sql, ids=json.dumps(ids), **values, **scope_values)
            yield [
                Row(row_id, text or "", {PARENT_KEYS[0]: parent}, _place(number))
                for number, row_id, text, parent in sorted(found, reverse=True)
            ]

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
        scope_filter, values = _scope_filter(scope, known=key)
        step, source = "e.id", "embeddings e WHERE true"
        if key:
            step = "w.rowid"
            source = f"""embedding_metadata w CROSS JOIN embeddings e ON e.id = w.id
                WHERE w.key = '{key}' AND w.string_value = :value"""
        # The filter is a column, so that the limit bounds the read however few rows pass it.
        sql = f"""
            SELECT {step}, {scope_filter}, {_head_columns(known=key)} FROM {source}
                AND {step} > :last ORDER BY {step} LIMIT {IDS_PER_READ}"""
        for value in scope.labels[key] if key else [""]:
            last = -1
            while found := self._read(sql, last=last, value=value, **values):
                yield from (Head._make(row[2:]) for row in found if row[1])
                self._clock.between_reads()
                last = found[-1][0]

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

    def _hits(self, probe: Probe, high: int) -> Iterator[list[int]]:
        """Descending ids of the rows that the trigram index offers, or else of all rows.

        Bounded by count and not by a range of ids: the index reads as much for a narrow range.
        """
        select, values = "SELECT rowid FROM embeddings WHERE true", {}
        if probe.suits_trigrams:
            select = "SELECT rowid FROM embedding_fulltext_search(:pieces) WHERE true"
            values = {"pieces": " OR ".join(map(_trigrams_of, probe.pieces))}
        sql = f"{select} AND rowid < :high ORDER BY rowid DESC LIMIT {HITS_PER_READ}"
        while True:
            self._clock.between_reads()
            ids = [row for (row,) in self._read(sql, high=high, **values)]
            for start in range(0, len(ids), TEXTS_PER_READ):
                yield ids[start : start + TEXTS_PER_READ]
            if len(ids) < HITS_PER_READ:
                return
            high = ids[-1]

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

    def _heads_of(self, ids: list[int], scope: Scope) -> Iterator[Head]:
        scope_filter, values = _scope_filter(scope)
        sql = f"""
            SELECT {_head_columns()}
            FROM json_each(:ids) j CROSS JOIN embeddings e ON e.id = j.value WHERE {scope_filter}"""
        for start in range(0, len(ids), IDS_PER_READ):
            self._clock.between_reads()
            found = self._read(sql, ids=json.dumps(ids[start : start + IDS_PER_READ]), **values)
            yield from map(Head._make, found)

    def _read(self, sql: str, /, **values: object) -> list[Any]:
        with self._reader() as reader:
            return reader.execute(sql, {"segment": self._segment, **values}).fetchall()


def _place(row_number: int) -> str:
    return f"{row_number:016}"


def _head_columns(known: str | None = None) -> str:
    """`known` is a label that every row has as :value, which saves looking it up."""
    filed_at, wing, room = (
        ":value" if key == known else f"coalesce({_label(key)}, '')"
        for key in ("filed_at", "wing", "room")
    )
    return f"{filed_at}, coalesce({_PARENT}, e.embedding_id), {wing}, {room}"


def _scope_filter(scope: Scope, known: str | None = None) -> tuple[str, dict[str, str]]:
    conditions, values = ["e.segment_id = :segment"], {}
    for key, allowed in scope.labels.items():
        if key != known:
            conditions.append(f"{_label(key)} IN (SELECT value FROM json_each(:{key}))")
            values[key] = json.dumps(allowed)
    if scope.dates:
        conditions.append(f"{_label('filed_at')} >= :since AND {_label('filed_at')} < :before")
        values["since"], values["before"] = scope.dates
    return " AND ".join(conditions), values


def _trigrams_of(piece: str) -> str:
    """Every third trigram, close together: nearly as rare as the phrase, at half the cost."""
    starts = [*range(0, len(piece) - TRIGRAM, TRIGRAM), len(piece) - TRIGRAM]
    trigrams = list(dict.fromkeys(piece[at : at + TRIGRAM] for at in starts))
    # Indentation is in every row of mined code, many times over.
    telling = [trigram for trigram in trigrams if "  " not in trigram] or trigrams[:1]
    # Inside quotes nothing is special but the quote.
    quoted = ('"{}"'.format(trigram.replace('"', '""')) for trigram in telling)
    return f"NEAR({' '.join(quoted)}, {len(piece)})"


def _text_filter(probe: Probe) -> tuple[str, dict[str, str]]:
    if not probe.pieces or probe.ignores_case:
        return "true", {}
    values = {f"piece{number}": piece for number, piece in enumerate(probe.pieces)}
    holds_a_piece = " OR ".join(f"instr(t.string_value, :{name})" for name in values)
    could_match = f"instr(t.string_value, :run) OR {_PARENT} IS NOT NULL"
    return f"({holds_a_piece}) AND ({could_match})", values | {"run": probe.run}
