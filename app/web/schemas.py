"""The request models as plain JSON Schema, for the OpenAPI document and for MCP tools."""

from typing import Any

from app.models.requests import Request

Schema = dict[str, Any]


def arguments_schema(model: type[Request]) -> Schema:
    generated = model.model_json_schema()
    required = generated.get("required", [])
    names = sorted(model.model_fields, key=lambda name: (name not in required, name == "on_error"))
    return {
        "type": "object",
        "properties": {name: _plain(generated["properties"][name]) for name in names},
        "required": required,
        "additionalProperties": False,
    }


def _plain(schema: Schema) -> Schema:
    """Without titles and null variants, which cost tokens and which some model providers refuse."""
    plain = {key: value for key, value in schema.items() if key != "title"}
    if plain.get("default") in (None, []):
        plain.pop("default", None)
    match plain.get("anyOf"):
        case [only, {"type": "null"}]:
            del plain["anyOf"]
            return {**only, **plain}
    return plain
