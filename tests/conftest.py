import gc
import os
import re
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from tests.support import forked  # noqa: E402
from tests.support.audit import audit  # noqa: E402
from tests.support.checks import thorough  # noqa: E402
from tests.support.postgres import postgres_server  # noqa: E402
from tests.support.rigs import Rigs  # noqa: E402
from tests.support.seed_cache import NEWEST_CORE, OLDEST_CORE, seed_the_usual_cores  # noqa: E402

TESTS = Path(__file__).parent
# These tests fill palaces or start programs of their own. So do those of privacy and of the
# released API, but they belong in every run.
SLOW_FOLDERS = re.compile(r"explorer|join|end_to_end(?!/privacy|/release)")
FOLDERS_WITH_OWN_HUBS = {
    "end_to_end/privacy",
    "end_to_end/questions",
    "explorer",
    "extension/graph",
}
OLDER_CORE = re.compile(r"\b3\.(6|9|10)\.0\b")

# The tests start Python hundreds of times, and each start would compile the core again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
forked.is_allowed = True

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_xdist_setupnodes():
    """Before the workers start, or both would wait for the same download and the same palace."""
    seed_the_usual_cores()


@pytest.hookimpl(tryfirst=True)  # before -m and xdist read the markers
def pytest_collection_modifyitems(items):
    for item in items:
        file = item.path.relative_to(TESTS)
        folder = file.parent.as_posix()
        if SLOW_FOLDERS.match(folder) or OLDER_CORE.search(item.name):
            item.add_marker(pytest.mark.slow)
        # One worker takes all the tests that share a costly fixture.
        if not item.get_closest_marker("xdist_group"):
            group = folder if folder in FOLDERS_WITH_OWN_HUBS else file.with_suffix("").as_posix()
            item.add_marker(pytest.mark.xdist_group(group.replace("/", ".")))


def pytest_collection_finish():
    """Spares each later garbage collection a walk through all imports and tests."""
    gc.freeze()


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.line(f"{reason} ({count} tests)")


@pytest.fixture(scope="session")
def rigs(tmp_path_factory):
    """Each worker has its own. A failed audit shows as an error after the worker's last test."""
    # On a busy machine, the usual time limit would cut some answers short.
    rigs = Rigs(tmp_path_factory.mktemp("palaces"), query_timeout_s=60)
    with rigs.running:
        yield rigs
        audit(rigs, tmp_path_factory.getbasetemp())


@pytest.fixture(params=["extended", NEWEST_CORE, thorough("3.9.0"), OLDEST_CORE])
def rig(request, rigs):
    """Each kind of hub in turn. The core between the newest and the oldest is left out of CI."""
    return rigs[request.param]


@pytest.fixture
def gateway(rig):
    return rig.gateway


@pytest.fixture(scope="session")
def extended(rigs):
    return rigs["extended"]


@pytest.fixture(scope="session")
def stock(rigs):
    return rigs["3.11.0"]


@pytest.fixture(scope="session")
def postgres():
    with postgres_server() as address:
        yield address
