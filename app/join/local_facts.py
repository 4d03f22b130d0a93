"""The facts of a devbox's graph, read from its file, since the core's tools drop their sources."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from app.models.errors import SetupError
from app.rules.facts import StoredFact

_QUERY = """
    SELECT t.rowid AS number, t.*, s.name AS subject_name, o.name AS object_name FROM triples t
    LEFT JOIN entities s ON s.id = t.subject LEFT JOIN entities o ON o.id = t.object
    ORDER BY t.rowid
"""

Names = tuple[str, ...]  # subject, predicate and object


class LocalFact(StoredFact):
    id: str  # contains the fact's words, so it is never shown or stored
    place: str  # the fact's row and file, by which messages name it
    source_closet: str | None = None

    @property
    def triple(self) -> Names:
        return triple_of(self.subject, self.predicate, self.object)


def triple_of(*names: str) -> Names:
    """Normalises names, so that spellings which the core treats as one are equal."""
    return tuple(name.strip().lower().replace(" ", "_").replace("'", "") for name in names)


def plain_time(stamp: str | None) -> str | None:
    return stamp.replace("+00:00", "Z") if stamp else None


def read_facts(graphs: Iterable[Path]) -> list[LocalFact]:
    """Ended facts come first, because the hub ignores one while the same fact is current."""
    facts: dict[str, LocalFact] = {}
    for fact in (fact for graph in graphs if graph.exists() for fact in _facts_in(graph)):
        if fact.valid_to or fact.id not in facts:  # one graph may be an older copy of the other
            facts[fact.id] = fact
    return sorted(facts.values(), key=lambda fact: not fact.valid_to)


def _facts_in(graph: Path) -> list[LocalFact]:
    try:
        with closing(sqlite3.connect(f"{graph.resolve().as_uri()}?mode=ro", uri=True)) as reader:
            reader.row_factory = sqlite3.Row
            rows = [dict(row) for row in reader.execute(_QUERY)] if graph.stat().st_size else []
    except sqlite3.Error as error:
        raise SetupError(f"Cannot read the facts in {graph}: {error}.") from None
    for row in rows:
        row["place"] = f"the fact in row {row['number']} of {graph.parent.name}/{graph.name}"
        for side in ("subject", "object"):
            row[side] = row[f"{side}_name"] or row[side]
        for end in ("valid_from", "valid_to"):
            row[end] = plain_time(row[end])
    return list(map(LocalFact.model_validate, rows))
