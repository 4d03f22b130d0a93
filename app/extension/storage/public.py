"""Any backend, through the core's collection API. It reads far more, and waits for a mine."""

from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import Any

from app.contract.records import PARENT_KEYS
from app.extension.storage.pieces import Pieces
from app.extension.storage.rows import Drawer, Numbers, Row, join_rows

# Large, since some backends rescan for each page, but within SQLite's limit on variables.
PAGE = 20_000
BATCH = 500

WithCollection = Callable[[Callable[[Any], Any]], Any]


class PublicStore:
    def __init__(self, with_collection: WithCollection) -> None:
        self._with_collection = with_collection

    def drawers(self, ids: Sequence[str]) -> dict[str, Drawer]:
        def read(collection: Any) -> list[Row]:
            found = _rows(collection.get(ids=list(ids)))
            missing = list(set(ids) - {row.id for row in found})
            for key in PARENT_KEYS if missing else ():
                found += _rows(collection.get(where={key: {"$in": missing}}))
            return found

        rows = {row.id: row for row in self._with_collection(read)} if ids else {}
        found = join_rows(rows.values())
        return {drawer_id: found[drawer_id] for drawer_id in ids if drawer_id in found}

    def candidates(self, pieces: Pieces, numbers: Numbers) -> Iterator[tuple[list[Row], int]]:
        # $contains tells upper from lower case, so it cannot help `near`.
        clauses = [] if pieces.ignores_case else [{"$contains": text} for text in pieces.texts]
        # The API refuses an operator with fewer than two clauses.
        rows = self.all_rows({"$or": clauses} if len(clauses) > 1 else next(iter(clauses), None))
        for start in range(0, len(rows), BATCH):
            yield rows[start : start + BATCH], 1  # rows have no numbers here: all are 0

    def count(self) -> int:
        return int(self._with_collection(lambda collection: collection.count()))

    def all_rows(self, holding: object = None) -> list[Row]:
        def read(collection: Any) -> list[Row]:  # under one lock, or a write could shift the pages
            rows: list[Row] = []
            for offset in count(0, PAGE):
                page = collection.get(where_document=holding, limit=PAGE, offset=offset)
                rows += _rows(page)
                if len(page.ids) < PAGE:
                    break
            return rows

        found: list[Row] = self._with_collection(read)
        return found


def _rows(result: Any) -> list[Row]:
    stored = zip(result.ids, result.documents, result.metadatas, strict=True)
    return [Row(row_id, text or "", metadata or {}) for row_id, text, metadata in stored]
