"""Drawers that hold a text."""

from collections.abc import AsyncIterator
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, TypeAdapter, model_validator

from app.contract.ranks import comes_after
from app.contract.records import Found, Rank
from app.hub.readers.interface import Read, Watermark
from app.matching.forms import Span
from app.matching.needle import Needle
from app.models.envelope import Envelope, NoticeCode
from app.models.parameters import ANY_CASE, AnyOrder, Limit, Query
from app.models.requests import ScopedRequest
from app.models.results import Drawer
from app.modes.mode import Answer, Context, Mode
from app.modes.paging import Pager
from app.modes.present import present_drawer, ref_of
from app.modes.scope import explain_empty_window, scope_of

MAX_REFS_NAMED = 3

Position = tuple[Rank, int | None]  # of the last result, and the first page's watermark
_POSITION = TypeAdapter(Position)


class VerbatimRequest(ScopedRequest):
    synonyms: ClassVar = {"q": "query"}

    query: Query = Field(description="The text to find. No character is special.")
    match: Annotated[Literal["exact", "near"], ANY_CASE] = Field(
        "exact", description="near forgives case, spacing and typos."
    )
    order: AnyOrder = "newest"
    limit: Limit = 10

    @model_validator(mode="after")
    def _near_has_something_to_match(self) -> Self:
        if self.match == "near" and self.query.isspace():
            raise ValueError("query cannot be only white space when match is near")
        return self


async def verbatim(request: VerbatimRequest, context: Context) -> Answer:
    watermark = Watermark()
    pager = Pager[Found, Position](
        request,
        _POSITION,
        lambda found: (found.rank, watermark.ticks),
        request.limit,
        cursor_kind=context.hub.cursor_kind(Read.FIND),
    )
    after, watermark.ticks = pager.after or (None, None)
    if (scope := await scope_of(request, context, request.order)) is None:
        return Answer([])
    needle = Needle(request.query, near=request.match == "near")
    missed: list[str] = []

    async def from_the_cursor_on() -> AsyncIterator[Found]:
        async for found in context.palace.find(needle, scope, after, pager.wanted, watermark):
            if not comes_after(found.rank, after, request.order):
                missed.append(ref_of(found.drawer))
            else:
                yield found

    matches = await pager.take(from_the_cursor_on(), context.caveats)
    if missed:
        context.caveats.may_miss(
            NoticeCode.PALACE_CHANGED,
            "Matches that belong on an earlier page have been written or edited since the first, "
            f"such as {', '.join(missed[:MAX_REFS_NAMED])}. Start again to get them.",
        )
    if not matches:
        explain_empty_window(request, context)
    spans = await _spans(needle, [found.drawer.content for found in matches], context)
    answer = pager.answer([_marked(*pair, context) for pair in zip(matches, spans, strict=True)])
    answer.best_match = lambda drawer: sum(drawer.spans[0]) // 2 if drawer.spans else 0
    return answer


async def _spans(needle: Needle, texts: list[str], context: Context) -> list[list[Span]]:
    if not needle.near:
        return [needle.spans(text) for text in texts]
    # Placing typos in a repetitive text takes long, and would hold up every other request.
    spans = await context.budget.in_thread(lambda go: [needle.spans(text, go) for text in texts])
    if not all(spans):
        context.caveats.note(
            NoticeCode.TIME_RAN_OUT, "The time ran out before all spans were found."
        )
    return spans


def _marked(found: Found, spans: list[Span], context: Context) -> Drawer:
    drawer = present_drawer(found.drawer, context.zone)
    drawer.score = found.rank[0]
    drawer.spans = [list(span) for span in spans]
    return drawer


VERBATIM = Mode(
    name="verbatim",
    summary="Drawers that hold a text",
    request=VerbatimRequest,
    envelope=Envelope[Drawer],
    run=verbatim,
    reads=(Read.FIND,),
    example={"query": "ERR_QX_4417"},
    tools={
        "mempalace_verbatim": "Find every note that holds an exact text. Choose this for an error "
        "code, identifier or quote."
    },
)
