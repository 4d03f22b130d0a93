"""Facts with their sources, by entity and by date, from the knowledge graph's own tables."""

import json
import sqlite3
from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice

from app.contract import graph_tools
from app.contract.facts import (
    AFTER_ALL_TIMES,
    FactKey,
    FactQuery,
    StoredFact,
    entity_id,
    fact_key,
    fold_copies,
)
from app.contract.wings import Access
from app.extension.core.server import CoreServer
from app.extension.index.catalog import Catalog
from app.matching.names import MAX_SIMILAR, similar_entities

WingOf = Callable[[str | None], str | None]  # a source drawer's wing, if that drawer is known

_FIELDS = (
    *("subject", "predicate", "object", "valid_from", "valid_to"),
    *("confidence", "source_file", "source_drawer_id"),
)
_AMONG = "IN (SELECT value FROM json_each(:entities))"
_SIDES = {
    "outgoing": f"t.subject {_AMONG}",
    "incoming": f"t.object {_AMONG}",
    "both": f"(t.subject {_AMONG} OR t.object {_AMONG})",
}


@dataclass
class Facts:
    core: CoreServer
    catalog: Callable[[], Catalog] | None

    def page(self, asked: graph_tools.Facts) -> graph_tools.FactPage:
        wing_of = self._source_wings(asked.query.access)

        def read(graph: sqlite3.Connection) -> list[StoredFact]:
            with closing(_matching(graph, asked.query, asked.after, wing_of)) as matching:
                return list(islice(fold_copies(matching), asked.limit + 1))

        found = self.core.with_graph(read)
        return graph_tools.FactPage(facts=found[: asked.limit], more=len(found) > asked.limit)

    def entity(self, asked: graph_tools.Entity) -> graph_tools.EntityLookup:
        wing_of = self._source_wings(asked.access)

        def exists(name: str) -> bool:
            """To a caller with limits, an entity exists only through the facts that it may see."""

            def read(graph: sqlite3.Connection) -> bool:
                if not asked.access.is_limited:
                    sql = "SELECT 1 FROM entities WHERE id = ?"
                    return bool(graph.execute(sql, [entity_id(name)]).fetchall())
                query = FactQuery((name,), access=asked.access)
                with closing(_matching(graph, query, None, wing_of)) as matching:
                    return any(matching)

            return self.core.with_graph(read)

        if exists(asked.name):
            return graph_tools.EntityLookup(known=True)
        sql = "SELECT name FROM entities ORDER BY name"
        names = self.core.with_graph(lambda graph: [name for (name,) in graph.execute(sql)])
        similar = filter(exists, similar_entities(asked.name, names))
        return graph_tools.EntityLookup(known=False, similar=list(islice(similar, MAX_SIMILAR)))

    def _source_wings(self, access: Access) -> WingOf:
        if self.catalog is None or not access.is_limited:
            return lambda _: None
        catalog = self.catalog()

        def wing_of(drawer_id: str | None) -> str | None:
            slot = None if drawer_id is None else catalog.first_slot(drawer_id)
            return None if slot is None else catalog.wings.values[catalog["wing"].item(slot)]

        return wing_of


def _matching(
    graph: sqlite3.Connection, query: FactQuery, after: FactKey | None, wing_of: WingOf
) -> Generator[StoredFact, None, None]:
    """In key order, and among copies the earliest first. The SQL only narrows the search."""
    # With a + before it, SQLite will not use that column's index, and takes the entity's instead.
    start = "+t.valid_from" if query.entities else "t.valid_from"
    # '~' sorts after every time of day, so it makes a date include its whole day.
    in_time = "coalesce(t.valid_to, '') || '~' >= :since"
    if query.only_changes:
        in_time = """(t.valid_from || '~' >= :since
            OR t.valid_to || '~' >= :since AND substr(t.valid_to, 1, 10) <= :before)"""
    values = {
        "entities": json.dumps(list(query.entity_ids)),
        "since": query.period.since[:19],
        "before": query.period.before[:19],
        "first": after[0] if after else "",
    }
    # Dated facts come first, by an index, so that a page does not sort the whole graph.
    for dated in (f"{start} >= :first AND {start} <= :before || '~'", f"{start} IS NULL"):
        sql = f"""
            SELECT s.name, t.predicate, o.name, t.valid_from, t.valid_to, t.confidence,
                t.source_file, t.source_drawer_id
            FROM triples t CROSS JOIN entities s ON s.id = t.subject
                CROSS JOIN entities o ON o.id = t.object
            WHERE {dated} AND {in_time} AND {_SIDES[query.direction] if query.entities else "true"}
            ORDER BY {start}, s.name, t.predicate, o.name,
                coalesce(t.valid_to, '{AFTER_ALL_TIMES}'), t.rowid"""
        with closing(graph.execute(sql, values)) as rows:
            for row in rows:
                if after and fact_key(*row[:5]) <= after:
                    continue
                if query.access.sees_fact(wing := wing_of(row[-1])):
                    fact = StoredFact(**dict(zip(_FIELDS, row, strict=True)), source_wing=wing)
                    if query.admits(fact):
                        yield fact
