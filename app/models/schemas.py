"""Requests and results as plain JSON Schema, for the OpenAPI document, MCP tools and `ask`."""

from typing import Any

from app.models import results
from app.models.requests import Request

Schema = dict[str, Any]


def arguments_schema(model: type[Request]) -> Schema:
    generated = model.model_json_schema()
    properties = _inlined(generated["properties"], generated.get("$defs", {}))
    return {
        "type": "object",
        "properties": {name: _plain(properties[name]) for name in model.listed_parameters()},
        "required": generated.get("required", []),
        "additionalProperties": False,
    }


def _inlined(schema: Any, definitions: Schema) -> Any:
    """With each reference replaced by what it names, since the definitions are left behind."""
    if isinstance(schema, list):
        return [_inlined(item, definitions) for item in schema]
    if not isinstance(schema, dict):
        return schema
    if "$ref" in schema:
        return _inlined(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    return {key: _inlined(value, definitions) for key, value in schema.items()}


def _plain(schema: Schema) -> Schema:
    """Without titles and null variants, which cost tokens and which some model providers refuse."""
    plain = {key: value for key, value in schema.items() if key != "title"}
    if plain.get("default") in (None, []):
        plain.pop("default", None)
    match plain.get("anyOf"):
        case [only, {"type": "null"}]:
            del plain["anyOf"]
            plain = {**only, **plain}
    if "const" in plain:
        plain["enum"] = [plain.pop("const")]
    return plain


def allow_compact_results(definitions: dict[str, Schema]) -> None:
    """Changes the schemas of results so that they require no field that a view can leave out."""
    for name, definition in definitions.items():
        if hasattr(results, name) and "required" in definition:
            properties = definition["properties"]
            nullable = {k for k, v in properties.items() if {"type": "null"} in v.get("anyOf", ())}
            optional = nullable | {"sha256", "copies", "drawer_id"}
            definition["required"] = [k for k in definition["required"] if k not in optional]
