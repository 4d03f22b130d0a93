"""What each mode takes. REST, MCP and the OpenAPI document all read these models."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    WithJsonSchema,
    model_validator,
)
from pydantic_core import ErrorDetails

from app.models.dates import Moment, Period, Window, Zone
from app.models.errors import InvalidRequest, quote
from app.models.refs import drawer_id_of

MAX_QUERY_CHARS = 10_000
MAX_RESULTS = 100
MAX_WINGS = 10
MAX_OFFSET = 10_000
MAX_MISTAKES_SHOWN = 5


def _without_nul(text: str) -> str:
    if "\0" in text:
        raise ValueError("cannot hold a NUL character")
    return text


def _trimmed(text: str) -> str:
    if not text.strip():
        raise ValueError("cannot be blank")
    return text.strip()


def _moment(value: object, info: ValidationInfo) -> Moment:
    if not isinstance(value, str):
        raise ValueError("must be text, such as 2026-09-01")
    return Moment.parse(value, info.context)


def _not_a_boolean(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("must be a number")
    return value


def _lower_case(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _one_or_several(most: int) -> WithJsonSchema:
    one = {"type": "string"}
    return WithJsonSchema({"anyOf": [one, {"type": "array", "items": one, "maxItems": most}]})


_NO_NUL = AfterValidator(_without_nul)
_TRIMMED = AfterValidator(_trimmed)
_NUMBER = BeforeValidator(_not_a_boolean)
_ANY_CASE = BeforeValidator(_lower_case)

Query = Annotated[str, Field(min_length=1, max_length=MAX_QUERY_CHARS), _NO_NUL]
# The core's own limit for entities and agents.
ShortName = Annotated[str, Field(max_length=128), _NO_NUL, _TRIMMED]
# Mining stores wing names without checking them, so these get more room.
Name = Annotated[str, Field(max_length=1024), _NO_NUL, _TRIMMED]
Limit = Annotated[int, Field(ge=1, le=MAX_RESULTS), _NUMBER]
When = Annotated[Moment, PlainValidator(_moment), WithJsonSchema({"type": "string"})]
Since = Annotated[When | None, Field(description="Inclusive. A date or an ISO 8601 time.")]
Before = Annotated[When | None, Field(description="Exclusive. A date or an ISO 8601 time.")]
Wings = Annotated[
    tuple[Name, ...],
    Field(max_length=MAX_WINGS, description="Only these wings (projects). One or several."),
    _one_or_several(MAX_WINGS),
]
Room = Annotated[Name | None, Field(description="Only this room.")]
Offset = Annotated[
    int, Field(ge=0, le=MAX_OFFSET, description="Results to skip. Prefer cursor."), _NUMBER
]


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    synonyms: ClassVar[Mapping[str, str]] = {}
    repeatable: ClassVar[frozenset[str]] = frozenset({"wing", "ref"})

    on_error: Annotated[Literal["fail", "skip"], _ANY_CASE] = Field(
        "fail", description="With `skip`, a hub failure gives an empty `unavailable` answer."
    )

    @classmethod
    def parse(cls, arguments: Mapping[str, Any], zone: Zone) -> Self:
        given: dict[str, Any] = {}
        for spelling, value in arguments.items():
            name = cls.synonyms.get(spelling, spelling)
            field = cls.model_fields.get(name)
            # Forms and models send an empty value for "not set", and the core reads it so too.
            if field and (value is None or (value == "" and not field.is_required())):
                continue
            if name in cls.repeatable:
                given[name] = given.get(name, []) + (value if isinstance(value, list) else [value])
            elif name in given:
                raise InvalidRequest(f"{name} is given twice, under two names. Send one.")
            else:
                given[name] = value
        if unknown := [name for name in given if name not in cls.model_fields]:
            raise InvalidRequest(" ".join(map(cls._refuse, unknown[:MAX_MISTAKES_SHOWN])))
        try:
            return cls.model_validate(given, context=zone)
        except ValidationError as error:
            mistakes = error.errors()[:MAX_MISTAKES_SHOWN]
            raise InvalidRequest(" ".join(map(_explain, mistakes))) from None

    @classmethod
    def _refuse(cls, name: str) -> str:
        if likely := get_close_matches(name[:40].lower(), cls.model_fields, n=1):
            return f"Unknown parameter {quote(name)}. Did you mean {likely[0]}?"
        return f"Unknown parameter {quote(name)}. Known are: {', '.join(cls.model_fields)}."


def _explain(mistake: ErrorDetails) -> str:
    name = mistake["loc"][0] if mistake["loc"] else ""
    if mistake["type"] == "value_error":
        return f"{name} {mistake['ctx']['error']}.".lstrip()
    if mistake["type"] == "missing":
        return f"{name} is required."
    return f"{name}: {mistake['msg'].replace('Tuple', 'List')}."


class PagedRequest(Request):
    cursor: str | None = Field(
        None, max_length=8192, description="next_cursor from the page before."
    )

    def identity(self) -> str:
        """What must stay the same from page to page."""
        free = {"cursor", "limit", "offset", "on_error"}
        return repr([type(self).__name__, *(item for item in self if item[0] not in free)])


class ScopedRequest(Request):
    wing: Wings = ()
    room: Room = None
    since: Since = None
    before: Before = None

    @model_validator(mode="after")
    def _range_is_not_empty(self) -> Self:
        if self.since and self.before and not self._in_order(self.since, self.before):
            raise ValueError(
                "since must be earlier than before, which is exclusive: for one day, give that "
                "day and the next"
            )
        return self

    def _in_order(self, since: Moment, before: Moment) -> bool:
        return since.hub_clock() < before.hub_clock()

    @property
    def window(self) -> Window:
        return Window.between(self.since, self.before)


class SemanticRequest(ScopedRequest):
    synonyms: ClassVar = {"q": "query"}

    query: Annotated[Query, _TRIMMED] = Field(description="What to look for, in a few words.")
    source_file: Name | None = Field(None, description="Only this file: its name or path.")
    max_distance: Annotated[float, Field(ge=0, le=2), _NUMBER] | None = Field(
        None, description="Drop results further than this. The hub's default is 1.5; 0 is no limit."
    )
    limit: Limit = 5
    context: str | None = Field(None, description="Ignored, as the hub ignores it.")


class VerbatimRequest(ScopedRequest, PagedRequest):
    synonyms: ClassVar = {"q": "query"}

    query: Query = Field(description="The text to find. No character is special.")
    match: Annotated[Literal["exact", "near"], _ANY_CASE] = Field(
        "exact", description="`near` forgives case, white space and small typos."
    )
    limit: Limit = 10

    @model_validator(mode="after")
    def _near_has_something_to_match(self) -> Self:
        if self.match == "near" and self.query.isspace():
            raise ValueError("query cannot be only white space when match is near")
        return self


class EntityRequest(PagedRequest):
    entity: ShortName = Field(description="A person, service or thing. Case is ignored.")
    as_of: When | None = Field(None, description="Only facts valid on this date, or at this time.")
    direction: Annotated[Literal["outgoing", "incoming", "both"], _ANY_CASE] = Field(
        "both", description="`outgoing` has the entity as subject, `incoming` as object."
    )
    limit: Limit = 100


class TemporalRequest(ScopedRequest, PagedRequest):
    kind: Annotated[Literal["facts", "drawers"], _ANY_CASE] = Field(
        "facts", description="Facts valid in the range, or drawers filed in it."
    )
    entity: ShortName | None = Field(None, description="Only facts about this.")
    limit: Limit | None = Field(None, description="By default 100 facts or 20 drawers.")
    offset: Offset = 0

    @model_validator(mode="after")
    def _filters_suit_the_kind(self) -> Self:
        if self.kind == "facts" and (self.wing or self.room):
            raise ValueError("wing and room do not apply to facts: add kind=drawers, or drop them")
        if self.kind == "drawers" and self.entity:
            raise ValueError("entity does not apply to drawers: use kind=facts, or drop it")
        return self

    def _in_order(self, since: Moment, before: Moment) -> bool:
        if self.kind == "facts":
            return since.graph_clock() < before.graph_clock()
        return super()._in_order(since, before)

    @property
    def period(self) -> Period:
        return Period.between(self.since, self.before)


class RecallRequest(Request):
    synonyms: ClassVar = {"drawer_id": "ref"}

    ref: Annotated[
        tuple[Annotated[str, Field(max_length=8192), _TRIMMED, AfterValidator(drawer_id_of)], ...],
        Field(max_length=MAX_RESULTS, description="Refs or bare drawer ids. One or several."),
        _one_or_several(MAX_RESULTS),
    ]

    @model_validator(mode="after")
    def _names_a_drawer(self) -> Self:
        if not self.ref:
            raise ValueError("ref is required")
        return self


class WingsRequest(PagedRequest):
    wing: Wings = ()


class DrawersRequest(ScopedRequest, PagedRequest):
    limit: Limit = 20
    offset: Offset = 0


class DiaryRequest(Request):
    agent_name: ShortName = Field(description="Whose diary. Case is ignored.")
    wing: Wings = ()
    last_n: Limit = 10


class WakeUpRequest(Request):
    wing: Wings = ()
    max_chars: Annotated[int, Field(ge=1_000, le=100_000), _NUMBER] = Field(
        12_000, description="The most that the Markdown rendering may take."
    )


class StatusRequest(Request):
    pass
