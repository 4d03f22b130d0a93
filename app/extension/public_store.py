"""Any backend, through the core's public collection API. Complete, but it reads far more."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import count
from typing import Any

from app.extension.probe import Probe
from app.extension.store import PARENT_KEYS, Clock, Drawer, Head, Row, Scope

# Large, since some backends rescan for each page, but within SQLite's limit on variables.
PAGE = 20_000
BATCH = 500


class PublicStore:
    def __init__(
        self,
        open_collection: Callable[[], Any],
        reading: Callable[[], AbstractContextManager[Any]],
        clock: Clock,
    ) -> None:
        self._open_collection = open_collection
        self._reading = reading
        self._clock = clock
        self._diaries: dict[tuple[str, str], list[Row]] = {}

    def candidates(self, probe: Probe, scope: Scope, below: str | None) -> Iterator[list[Row]]:
        # $contains tells upper from lower case, so it cannot help `near`.
        pieces = () if probe.ignores_case else probe.pieces
        holding = _combined("$or", [{"$contains": piece} for piece in pieces])
        rows = self._in_scope(scope, ["documents", "metadatas"], holding)
        rows = sorted((r for r in rows if not below or r.place < below), key=_place, reverse=True)
        for start in range(0, len(rows), BATCH):
            self._clock.between_reads()
            yield rows[start : start + BATCH]

    def rows(self, drawer_ids: Sequence[str]) -> list[Row]:
        ids = list(drawer_ids)
        with self._reading():
            collection = self._open_collection()
            found = _rows(collection.get(ids=ids))
            missing = list(set(ids) - {row.id for row in found})
            for key in PARENT_KEYS if missing else ():
                found += _rows(collection.get(where={key: {"$in": missing}}))
        return list({row.id: row for row in found}.values())

    def lookalikes(self, drawer: Drawer) -> list[str]:
        wing, room = place = drawer.label("wing"), drawer.label("room")
        if place not in self._diaries:
            self._diaries[place] = self._in_scope(Scope([wing], room), ["documents", "metadatas"])
        return [row.drawer_id for row in self._diaries[place] if row.text == drawer.rows[0].text]

    def heads(self, scope: Scope) -> Iterator[Head]:
        for row in self._in_scope(scope, ["metadatas"]):
            wing, room = (row.metadata.get(key) or "" for key in ("wing", "room"))
            yield Head(_filed_at(row.metadata), row.drawer_id, wing, room)

    def newest(self, scope: Scope, at_most: str | None) -> Iterator[Head]:
        yield from sorted(self.heads(scope), reverse=True)

    def _in_scope(
        self, scope: Scope, include: list[str], holding: dict[str, Any] | None = None
    ) -> list[Row]:
        labels = [{k: v[0] if len(v) == 1 else {"$in": v}} for k, v in scope.labels.items()]
        where = _combined("$and", labels)
        rows: list[Row] = []
        with self._reading():  # for all pages, or a write could shift a row past an offset
            collection = self._open_collection()
            for offset in count(0, PAGE):
                page = collection.get(
                    where=where, where_document=holding, include=include, limit=PAGE, offset=offset
                )
                rows += _rows(page)
                if len(page.ids) < PAGE:
                    break
        if scope.dates is None:
            return rows
        since, before = scope.dates  # the API cannot compare text
        return [row for row in rows if since <= _filed_at(row.metadata) < before]


def _rows(result: Any) -> list[Row]:
    texts = result.documents or [""] * len(result.ids)
    return [
        Row(row_id, text or "", metadata or {}, f"{_filed_at(metadata or {})} {row_id}")
        for row_id, text, metadata in zip(result.ids, texts, result.metadatas, strict=True)
    ]


def _filed_at(metadata: dict[str, Any]) -> str:
    return str(metadata.get("filed_at") or "")


def _place(row: Row) -> str:
    return row.place


def _combined(operator: str, clauses: list[dict[str, Any]]) -> dict[str, Any] | None:
    """The API refuses an operator with fewer than two clauses."""
    return {operator: clauses} if len(clauses) > 1 else next(iter(clauses), None)
