"""Which facts have a drawer as their evidence. The graph has no index for that, so we keep one."""

import json
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from datetime import UTC, datetime

from app.contract.facts import fact_state
from app.contract.records import Citations
from app.extension.core.server import CoreServer
from app.extension.faults import Failure


class CitationIndex:
    """Holds row numbers only. Dates are read each time, since ending a fact changes its row."""

    def __init__(self, core: CoreServer) -> None:
        self._core = core
        self._rows_citing: defaultdict[str, list[int]] = defaultdict(list)
        self._last: tuple[int, str] | None = None  # number and id of the last row taken in

    def count(self, names: Mapping[str, Collection[str]]) -> dict[str, Citations]:
        """`names` has, for each drawer, its own id and those of its chunks."""
        try:
            return self._core.with_graph(lambda graph: self._count(graph, names))
        except Failure:
            return {}  # drawers are still served while the graph is damaged

    def _count(
        self, graph: sqlite3.Connection, names: Mapping[str, Collection[str]]
    ) -> dict[str, Citations]:
        self._take_in_new_facts(graph)
        now, counts = datetime.now(UTC), {}
        for drawer_id, ids in names.items():
            if rows := [row for name in ids for row in self._rows_citing.get(name, ())]:
                facts = graph.execute(
                    """SELECT DISTINCT valid_from, valid_to, subject, predicate, object
                    FROM triples WHERE rowid IN (SELECT value FROM json_each(?))""",
                    [json.dumps(rows)],
                )
                if states := Counter(fact_state(start, end, now) for start, end, *_ in facts):
                    counts[drawer_id] = Citations.model_validate(states)
        return counts

    def _take_in_new_facts(self, graph: sqlite3.Connection) -> None:
        sql = "SELECT rowid, id, source_drawer_id FROM triples WHERE rowid >= ? ORDER BY rowid"
        rows = graph.execute(sql, [self._last[0] if self._last else 0]).fetchall()
        if self._last:
            if not rows or tuple(rows[0])[:2] != self._last:  # facts were deleted or renumbered
                self._rows_citing.clear()
                self._last = None
                return self._take_in_new_facts(graph)
            del rows[0]
        for number, fact_id, source in rows:
            if source:
                self._rows_citing[source].append(number)
            self._last = number, fact_id
        return None
