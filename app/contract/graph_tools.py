"""The extension's tools that read the knowledge graph."""

from pydantic import BaseModel, Field

from app.contract.clocks import Window
from app.contract.facts import FactKey, FactPosition, FactQuery, StoredFact
from app.contract.tally import MAX_BUCKETS_PER_CALL, Position, Tally
from app.contract.tools import Arguments, Tool
from app.contract.wings import Access

MAX_FACTS_PER_CALL = 500


class GraphReply(BaseModel):
    # The hub is still loading, and left out some facts because it could not tell their wings.
    wings_unknown: bool = False


class Facts(Arguments):
    query: FactQuery
    after: FactPosition | None
    skip: int = Field(ge=0)
    limit: int = Field(ge=1, le=MAX_FACTS_PER_CALL)


class FactPage(GraphReply):
    facts: list[StoredFact]
    more: bool = False


class Text(Arguments):
    text: str
    access: Access


class EntityLookup(GraphReply):
    known: bool
    similar: list[str] = []


class Identities(Arguments):
    identities: list[FactKey]  # as `identity` gives them
    access: Access


class Held(GraphReply):
    held: list[bool]


class FactCount(Arguments):
    group_by: tuple[str, ...]
    phrases: tuple[str, ...]
    window: Window  # in which the facts began
    after: Position | None
    limit: int = Field(ge=1, le=MAX_BUCKETS_PER_CALL)
    access: Access = Access()


class Counted(GraphReply):
    tally: Tally


FACTS = Tool("gateway_graph", Facts, FactPage)
ENTITY = Tool("gateway_entity", Text, EntityLookup)
NAMED = Tool("gateway_named_facts", Text, FactPage)
HELD = Tool("gateway_held_facts", Identities, Held)
COUNT = Tool("gateway_count_facts", FactCount, Counted)
TOOLS = (FACTS, ENTITY, NAMED, HELD, COUNT)
