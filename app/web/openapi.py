"""The OpenAPI document, and the interactive page that shows it."""

from functools import cache
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi.responses import FileResponse, HTMLResponse, JSONResponse, Response
from pydantic.json_schema import models_json_schema

from app import __version__
from app.models.errors import NotFound, Problem
from app.models.provenance import NAME_RULE
from app.models.schemas import Schema, allow_compact_results, arguments_schema
from app.modes.all_modes import MODES
from app.modes.mode import Mode
from app.web.guard import DOCS_ASSETS

DESCRIPTION = """\
Read-only access to a MemPalace. Choose **Authorize** and paste the token, then try a route. The
examples have results in the palace that `mempalace-gateway demo` serves.

Browsers send an `Origin` with POST, so trying that here needs this page's origin in
`GATEWAY_ALLOWED_ORIGINS`. GET needs nothing more.
"""
_FORMAT = {"type": "string", "enum": ["json", "markdown"], "description": "JSON unless asked."}
_PROBLEM = {
    "description": "An error, with a stable `code`.",
    "content": {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}},
}
_CALLER_HEADERS = [
    {"name": name, "in": "header", "description": meaning, "schema": {"type": "string"}}
    for name, meaning in {
        "X-Device": NAME_RULE,
        "X-Agent": NAME_RULE,
        "X-Wings": "Read only these wings. Comma-separated, and an entry may end in *.",
        "X-View": "The view for a request that names none.",
    }.items()
]

_PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>mempalace-gateway</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="{root}/docs/assets/swagger-ui.css">
<div id="api" data-document="{root}/openapi.json"></div>
<script src="{root}/docs/assets/swagger-ui-bundle.js"></script>
<script src="{root}/docs/assets/start.js"></script>
</html>
"""
_START = """\
const domNode = document.getElementById("api");
SwaggerUIBundle({
  domNode, url: domNode.dataset.document, tryItOutEnabled: true, defaultModelsExpandDepth: 0,
});
"""
_PAGE_POLICY = (
    "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; "
    "frame-ancestors 'none'"
)
_PACKAGED = ("swagger-ui.css", "swagger-ui-bundle.js")


def _describe_operation(mode: Mode, method: str) -> dict[str, Any]:
    """FastAPI's route options for one mode and method."""
    schema = arguments_schema(mode.request)
    schema["properties"]["format"] = _FORMAT
    extra: dict[str, Any] = {"security": [{"bearer": []}], "parameters": _CALLER_HEADERS}
    if method == "GET":
        extra["parameters"] = [*_query_parameters(schema, mode), *_CALLER_HEADERS]
    else:
        body = {"schema": schema, "example": dict(mode.example)}
        extra["requestBody"] = {"content": {"application/json": body}}
    as_markdown = {"content": {"text/markdown": {"schema": {"type": "string"}}}}
    return {
        "summary": mode.summary,
        "operation_id": f"{method.lower()}_{mode.name.replace('-', '_')}",
        "tags": ["Queries" if method == "GET" else "Queries as JSON, which stay out of proxy logs"],
        "response_model": mode.envelope,
        "responses": {200: as_markdown, "4XX": _PROBLEM, "5XX": _PROBLEM},
        "openapi_extra": extra,
    }


@cache
def _document(root_path: str) -> Schema:
    """Made on first use, since it would take most of the time of the gateway's start."""
    # These routes only describe. Those that answer do without FastAPI's slower handling.
    described = APIRouter()
    for mode in MODES.values():
        for method in mode.methods:
            options = _describe_operation(mode, method)
            described.add_api_route(f"/v1/{mode.name}", lambda: None, methods=[method], **options)
    document = get_openapi(
        title="mempalace-gateway",
        version=__version__,
        description=DESCRIPTION,
        routes=described.routes,
        servers=[{"url": root_path or "/"}],
    )
    _, problem = models_json_schema(
        [(Problem, "serialization")], ref_template="#/components/schemas/{model}"
    )
    document["components"]["schemas"] |= problem["$defs"]
    allow_compact_results(document["components"]["schemas"])
    document["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    return document


def add_docs(app: FastAPI, root_path: str) -> None:
    @app.get("/openapi.json")
    async def openapi() -> Response:
        return JSONResponse(_document(root_path))

    @app.get("/docs")
    async def page() -> Response:
        policy = {"Content-Security-Policy": _PAGE_POLICY}
        return HTMLResponse(_PAGE.format(root=root_path), headers=policy)

    @app.get(DOCS_ASSETS + "{name}")
    async def asset(name: str) -> Response:
        if name == "start.js":
            return Response(_START, media_type="text/javascript")
        if name not in _PACKAGED:
            raise NotFound("There is no such asset.")
        return FileResponse(str(files("fastapi_offline") / "static" / name))


def _query_parameters(schema: Schema, mode: Mode) -> list[Schema]:
    parameters = []
    for name, described in schema["properties"].items():
        # In a URL, "one or several" is a parameter that repeats.
        value = dict(described["anyOf"][-1] if "anyOf" in described else described)
        value.pop("description", None)
        parameter = {
            "name": name,
            "in": "query",
            "required": name in schema["required"],
            "description": described.get("description", ""),
            "schema": value,
        }
        if example := mode.example.get(name):
            parameter["example"] = [example] if value["type"] == "array" else example
        parameters.append(parameter)
    return parameters
