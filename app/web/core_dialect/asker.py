"""How a tool in the core's dialect reads: by asking our modes, and in no other way."""

import sys
from dataclasses import replace
from typing import Any

from pydantic import create_model

from app.models.envelope import AnyEnvelope, NoticeCode
from app.models.parameters import MAX_RESULTS
from app.modes.mode import Delivery, Mode
from app.modes.pipeline import Pipeline
from app.web.exchange import Exchange

Payload = dict[str, Any]

ALL = 10**9  # a limit that no result reaches

# These notices do not make a result partial. They are about the ranking, or about fields that the
# core's results do not have.
_NO_LOSS = frozenset(
    {NoticeCode.HUB_LOADING, NoticeCode.FACTS_UNAVAILABLE, NoticeCode.BY_FILING_TIME}
    | {NoticeCode.HUB_RANKING, NoticeCode.WEAK_MATCH, NoticeCode.DATES_READ}
    | {NoticeCode.QUERY_SHORTENED, NoticeCode.NAME_RESOLVED, NoticeCode.SIMILAR_NAME}
)


def uncapped(mode: Mode, *names: str) -> Mode:
    """Returns the mode with no maximum on these parameters, since the core has no cursors."""
    fields: dict[str, Any] = dict.fromkeys(names, (int, 0))
    return replace(mode, request=create_model("Uncapped", __base__=mode.request, **fields))


def page_size(limit: int) -> int:
    """The core clamps a limit, and does not refuse it."""
    return max(1, min(limit, MAX_RESULTS))


def page_start(offset: int) -> int:
    return max(0, min(offset, ALL))


class Asker:
    """Runs the queries of one tool call. `gaps` collects the reasons why it may be incomplete."""

    def __init__(self, pipeline: Pipeline, exchange: Exchange) -> None:
        self.gaps: list[str] = []
        self._pipeline, self._exchange = pipeline, exchange
        # No page is cut for its size, because the core's clients take a short one for the last.
        self._delivery = Delivery(
            exchange.provenance, exchange.access, full_page_bytes=sys.maxsize, with_evidence=False
        )

    async def serve(self, mode: Mode, **arguments: Any) -> AnyEnvelope:
        """Like `look_up`, but also records the results for the log and the metrics."""
        self._exchange.mode = mode.name
        envelope, earlier = await self.look_up(mode, **arguments), self._exchange.envelope
        results = [*(earlier.results if earlier else ()), *envelope.results]
        self._exchange.answered(envelope.model_copy(update={"results": results}))
        return envelope

    async def look_up(self, mode: Mode, **arguments: Any) -> AnyEnvelope:
        envelope = (await self._pipeline.answer(mode, arguments, self._delivery)).envelope
        # A page that the deadline cut short counts as complete where a cursor goes on from it.
        if not envelope.complete or has_notice(envelope, NoticeCode.TIME_RAN_OUT):
            self.gaps += (one.message for one in envelope.notices if one.code not in _NO_LOSS)
        return envelope

    async def count(self, mode: Mode, **arguments: Any) -> int:
        return sum(bucket.total for bucket in (await self.look_up(mode, **arguments)).results)


def has_notice(envelope: AnyEnvelope, code: NoticeCode) -> bool:
    return any(notice.code == code for notice in envelope.notices)


def total_shown_by(page: AnyEnvelope, offset: int = 0) -> int | None:
    """A last page shows how many there are in all, which saves counting them."""
    is_last = not page.next_cursor and (page.results or not offset)
    return offset + len(page.results) if is_last else None
