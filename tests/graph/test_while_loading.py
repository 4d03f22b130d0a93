"""A large palace has no catalog for its first seconds, which a small one cannot be made to show."""

from types import SimpleNamespace

import numpy as np
import pytest

from app.contract.fact_table import FactTable, Row
from app.contract.tools import Fault
from app.contract.wings import Access
from app.extension.faults import Failure
from app.extension.graph.evidence import EvidenceSlots
from app.extension.graph.sight import DrawerFinder, Sight
from app.extension.storage import rows

STORED = [
    rows.Row("work", "", {"wing": "work"}),
    rows.Row("home", "", {"wing": "home"}),
    rows.Row("wingless", "", {}),
    rows.Row("long_chunk_0", "", {"wing": "work", "parent_drawer_id": "long"}),
    rows.Row("private_chunk_0", "", {"wing": "home", "parent_drawer_id": "private"}),
]
SOURCES = [*(row.id for row in STORED), "long", "private", "deleted", None]


def not_ready():
    raise Failure(Fault.NOT_READY)


def stored_drawers(ids):
    return rows.join_rows(row for row in STORED if row.id in ids or row.drawer_id in ids)


@pytest.mark.parametrize(("show", "unsourced"), [(False, set()), (True, {"deleted", None})])
def test_wings_are_read_from_storage(show, unsourced):
    table = FactTable().changed(
        Row("a", "is", f"{source}", None, None, source_drawer_id=source) for source in SOURCES
    )
    drawers = DrawerFinder(not_ready, SimpleNamespace(drawers=stored_drawers), EvidenceSlots())
    sight = Sight(table, Access(private_wings=("home",), show_unsourced_facts=show), drawers)
    seen = table.facts[sight.visible(np.ones(len(table), bool))]
    assert {row.source_drawer_id for row in seen} == {"work", "long", "long_chunk_0", *unsourced}
