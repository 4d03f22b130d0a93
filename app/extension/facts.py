"""Facts with their sources, by entity and by date, from the knowledge graph's own tables."""

import sqlite3
from collections.abc import Sequence
from typing import Any

from app.matching.names import similar_entities

# '~' sorts after every date: it puts undated facts last and makes an end date include its day.
_KEY = "coalesce(t.valid_from, '~'), s.name, t.predicate, o.name, coalesce(t.valid_to, '~')"
_SIDES = {
    "outgoing": "t.subject = ?1",
    "incoming": "t.object = ?1",
    "both": "(t.subject = ?1 OR t.object = ?1)",
}
_FIELDS = (
    "subject",
    "predicate",
    "object",
    "valid_from",
    "valid_to",
    "confidence",
    "source_file",
    "source_drawer_id",
    "copies",
)


def facts(
    graph: sqlite3.Connection,
    entity_id: str | None,
    direction: str,
    period: tuple[str, str],
    after: Sequence[str] | None,
    limit: int,
) -> dict[str, Any]:
    """Oldest first, copies folded. The period is applied loosely; the gateway has the last word."""
    # Beside min(), SQLite takes the other columns from that row: the earliest copy.
    sql = f"""
        SELECT s.name, t.predicate, o.name, t.valid_from, t.valid_to, t.confidence,
            t.source_file, t.source_drawer_id, count(*), min(t.rowid), {_KEY}
        FROM triples t JOIN entities s ON s.id = t.subject JOIN entities o ON o.id = t.object
        WHERE {"true" if entity_id is None else _SIDES[direction]}
            AND coalesce(t.valid_to, '') || '~' >= ?2
            AND substr(coalesce(t.valid_from, ''), 1, 19) <= ?3
            AND ({_KEY}) > (?4, ?5, ?6, ?7, ?8)
        GROUP BY {_KEY} ORDER BY {_KEY} LIMIT ?9"""
    rows = graph.execute(sql, [entity_id, *period, *(after or [""] * 5), limit + 1]).fetchall()
    return {
        "facts": [dict(zip(_FIELDS, row, strict=False)) for row in rows[:limit]],
        "resume_after": tuple(rows[limit - 1])[-5:] if len(rows) > limit else None,
    }


def entities(graph: sqlite3.Connection, entity: str, entity_id: str) -> dict[str, Any]:
    if graph.execute("SELECT 1 FROM entities WHERE id = ?", [entity_id]).fetchone():
        return {"known": True}
    names = [name for (name,) in graph.execute("SELECT name FROM entities ORDER BY name")]
    return {"known": False, "similar": similar_entities(entity, names)}
