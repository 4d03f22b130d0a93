"""The tools of `/core/mcp` by name, each with the model of its arguments."""

import inspect
from collections.abc import Awaitable, Callable
from typing import Any

from pydantic import BaseModel, ConfigDict, create_model

from app.web.core_dialect import drawer_answers, fact_answers, place_answers
from app.web.core_dialect.asker import Payload
from app.web.mcp_tools import WARNING

Translation = Callable[..., Awaitable[Payload | list[Payload]]]


class TranslatedTool:
    """Wraps a function that takes an `Asker`, and then the core's arguments, as a tool."""

    def __init__(self, answer: Translation) -> None:
        self.name, self.answer = f"mempalace_{answer.__name__}", answer
        _, *parameters = inspect.signature(answer).parameters.values()
        fields: dict[str, Any] = {
            one.name: (one.annotation, ... if one.default is one.empty else one.default)
            for one in parameters
        }
        config = ConfigDict(extra="forbid", allow_inf_nan=False)
        self.arguments: type[BaseModel] = create_model(self.name, __config__=config, **fields)

    def listed(self) -> Payload:
        schema = self.arguments.model_json_schema()
        del schema["title"], schema["additionalProperties"]  # clients add arguments of their own
        for parameter in schema["properties"].values():
            del parameter["title"]
        return {
            "name": self.name,
            "description": f"{self.answer.__doc__} {WARNING}",
            "inputSchema": schema,
            "annotations": {"readOnlyHint": True, "openWorldHint": False},
        }


_ANSWERS: list[Translation] = [*drawer_answers.TOOLS, *fact_answers.TOOLS, *place_answers.TOOLS]
CORE_TOOLS = {tool.name: tool for tool in map(TranslatedTool, _ANSWERS)}
