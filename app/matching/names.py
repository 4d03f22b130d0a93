"""Which entities to suggest for a name that the graph does not have."""

from collections.abc import Sequence

from rapidfuzz import fuzz, process, utils

MAX_SIMILAR = 5


def similar_entities(asked: str, names: Sequence[str]) -> list[str]:
    """All that come near, best first."""
    alike = process.extract(
        asked,
        names,
        scorer=fuzz.WRatio,
        processor=utils.default_process,
        score_cutoff=70,
        limit=None,
    )
    return [name for name, *_ in alike]
