"""The palace that is counted and sampled. Its tests share the xdist group `record`."""

from contextlib import contextmanager
from types import SimpleNamespace

import pytest

from tests.modes import palace
from tests.support.checks import slow
from tests.support.embedder import embedding_endpoint
from tests.support.postgres import new_pgvector_palace
from tests.support.processes import Hub


@pytest.fixture(scope="package")
def embedder():
    with embedding_endpoint() as embedder:
        yield embedder


@contextmanager
def _served(rigs, home, env):
    hub = Hub(home, extended=True, env=env | {"TZ": palace.ZONE.key})
    notes = palace.fill(hub)
    with hub, rigs.gateway(hub, timezone=palace.ZONE.key) as gateway:
        notes.append(palace.add_note(hub, palace.ACROSS_CHUNKS))
        yield SimpleNamespace(hub=hub, gateway=gateway.with_its_index(), notes=notes)


@pytest.fixture(scope="package")
def record(rigs, embedder, tmp_path_factory):
    """A test that writes to it must keep `notes` true."""
    with _served(rigs, tmp_path_factory.mktemp("record"), embedder.env) as served:
        yield served


@pytest.fixture(scope="package")
def record_in_postgres(rigs, embedder, postgres, tmp_path_factory):
    env = embedder.env | new_pgvector_palace(postgres)
    with _served(rigs, tmp_path_factory.mktemp("record"), env) as served:
        yield served


@pytest.fixture(params=["record", slow("record_in_postgres")])
def any_record(request):
    return request.getfixturevalue(request.param)
