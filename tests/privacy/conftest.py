from contextlib import ExitStack
from functools import cache

import pytest

from tests.privacy.palaces import Palaces
from tests.support.checks import thorough
from tests.support.seed_cache import NEWEST_CORE


@pytest.fixture(scope="package")
def palaces_behind(tmp_path_factory):
    with ExitStack() as running:

        @cache
        def behind(kind):
            palaces = Palaces(kind, tmp_path_factory.mktemp("wings"))
            running.enter_context(palaces.running)
            return palaces

        yield behind


@pytest.fixture(params=["extended", NEWEST_CORE, thorough("3.6.0")])
def palaces(request, palaces_behind):
    """Behind each kind of hub in turn. No test may change them."""
    return palaces_behind(request.param)


@pytest.fixture
def extended_palaces(palaces_behind):
    return palaces_behind("extended")
