"""The `gateway_` tools: their arguments, and which store answers them."""

from collections.abc import Callable
from typing import Any

from app import __version__
from app.extension import drawers, facts
from app.extension.core.server import Tool
from app.extension.store import Scope, Store, payload, whole_drawers
from app.matching.needle import Needle

OpenStore = Callable[[float], Store]  # given the seconds that the work may take

MAX_LIMIT = 500
MAX_SECONDS = 600


def public_tools(open_store: OpenStore, *, tuned: bool) -> dict[str, Tool]:
    """Those that work on any backend of any version."""

    def about() -> dict[str, Any]:
        return {"version": __version__, "tuned": tuned}

    def find(
        query: str,
        near: bool,
        scope: dict[str, Any],
        limit: int,
        seconds: float,
        after: list[Any] | None = None,
    ) -> dict[str, Any]:
        needle = Needle(query, near=near)
        return drawers.find(open_store(seconds), needle, Scope(**scope), _pair(after), _cap(limit))

    def newest(
        scope: dict[str, Any], limit: int, seconds: float, after: list[Any] | None = None
    ) -> dict[str, Any]:
        return drawers.newest(open_store(seconds), Scope(**scope), _pair(after), _cap(limit))

    def outline(
        without_room: str,
        first_prefixes: list[str],
        limit: int,
        seconds: float,
        wing: str | None = None,
    ) -> dict[str, Any]:
        scope = Scope([wing] if wing else [])
        return drawers.outline(
            open_store(seconds), scope, without_room, first_prefixes, _cap(limit)
        )

    return {
        "gateway_about": about,
        "gateway_find": find,
        "gateway_newest": newest,
        "gateway_outline": outline,
    }


def internal_tools(open_store: OpenStore) -> dict[str, Tool]:
    """Those that need the tested core."""
    from app.extension.core import internals

    def search(search: dict[str, Any]) -> dict[str, Any]:
        """The core's own search, with each hit's whole drawer in place of its stitched text."""
        ranking = internals.call_core_tool("mempalace_search", search)
        if hits := ranking.get("results"):
            store = open_store(MAX_SECONDS)
            found = whole_drawers(store, (hit["drawer_id"] for hit in hits))
            whole = {drawer_id: payload(store, drawer) for drawer_id, drawer in found.items()}
            # Later chunks of a drawer keep their place in the ranking, but need no second copy.
            ranking["results"] = [
                {
                    "similarity": hit.get("similarity"),
                    "distance": hit.get("distance"),
                    "drawer": whole.pop(hit["drawer_id"], None),
                }
                for hit in hits
            ]
        return ranking

    def facts_with_sources(
        direction: str,
        since: str,
        before: str,
        limit: int,
        entity: str | None = None,
        after: list[str] | None = None,
    ) -> dict[str, Any]:
        return internals.read_graph(
            lambda graph, id_of: facts.facts(
                graph, entity and id_of(entity), direction, (since, before), after, _cap(limit)
            )
        )

    def entities(entity: str) -> dict[str, Any]:
        return internals.read_graph(
            lambda graph, id_of: facts.entities(graph, entity, id_of(entity))
        )

    return {
        "gateway_search": search,
        "gateway_facts": facts_with_sources,
        "gateway_entities": entities,
    }


def _pair(after: list[Any] | None) -> drawers.Position | None:
    return (after[0], after[1]) if after else None


def _cap(limit: int) -> int:
    return max(1, min(limit, MAX_LIMIT))
