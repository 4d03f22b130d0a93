"""Counts of facts, by entity, by predicate or by when they began."""

from app.contract.graph_tools import FactCount
from app.contract.tally import Position, Tally
from app.models.dates import Moment, window_between
from app.modes.mode import Context


async def count_facts(
    context: Context,
    group_by: tuple[str, ...],
    *,
    phrases: tuple[str, ...],
    since: Moment | None,
    before: Moment | None,
    after: Position | None,
    limit: int,
) -> Tally:
    """`since` and `before` choose the facts that began in that range."""
    window, _ = window_between(since, before, context.zone)
    asked = FactCount(group_by=group_by, phrases=phrases, window=window, after=after, limit=limit)
    return await context.palace.graph.count(asked)
