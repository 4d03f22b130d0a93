"""The extension's tools that read the knowledge graph."""

from pydantic import BaseModel, Field

from app.contract.facts import FactKey, FactQuery, StoredFact
from app.contract.tools import Arguments, Tool
from app.contract.wings import Access

MAX_FACTS_PER_CALL = 5_000


class Facts(Arguments):
    query: FactQuery
    after: FactKey | None
    limit: int = Field(ge=1, le=MAX_FACTS_PER_CALL)


class FactPage(BaseModel):
    facts: list[StoredFact]
    more: bool


class Entity(Arguments):
    name: str
    access: Access


class EntityLookup(BaseModel):
    known: bool
    similar: list[str] = []


FACTS = Tool("gateway_graph", Facts, FactPage)
ENTITY = Tool("gateway_entity", Entity, EntityLookup)
TOOLS = (FACTS, ENTITY)
