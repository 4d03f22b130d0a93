import os
from collections import Counter

import pytest
from hypothesis import HealthCheck, settings

pytest.register_assert_rewrite("tests.support")

from app.demo.model import fetch_model  # noqa: E402
from tests.support.processes import CACHE  # noqa: E402
from tests.support.rigs import KINDS, Rigs  # noqa: E402

# Those that need no seeded palace of an older hub, which takes a while to make.
SECOND_HALF = {"deploy", "lifecycle", "test_exact_search.py"}

# The tests start Python hundreds of times, and each start would compile the core again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_xdist_setupnodes():
    """Here, or both workers would download it to the same place."""
    fetch_model(CACHE / "model")


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """`make test` runs two halves side by side, each with hubs of its own. The audit judges what
    the other tests of a half have left behind, so it goes last."""
    for item in items:
        if not item.get_closest_marker("xdist_group"):
            half = "running" if SECOND_HALF & set(item.path.parts[-2:]) else "answers"
            item.add_marker(pytest.mark.xdist_group(half))
    yield
    items.sort(key=lambda item: item.path.name == "test_audit.py")


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", []))
    for reason, count in reasons.items():
        terminalreporter.line(f"{reason} ({count} tests)")


@pytest.fixture(scope="session")
def rigs(tmp_path_factory):
    rigs = Rigs(tmp_path_factory.mktemp("palaces"))
    with rigs.running:
        yield rigs


@pytest.fixture(params=KINDS)
def rig(request, rigs):
    """Each kind of hub in turn."""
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
