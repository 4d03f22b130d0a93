"""Whatever is public must be in the manual."""

import re

import pytest
import typer

from app.cli import cli
from app.factory import create_app
from app.hub.client import Endpoint
from app.models.envelope import NoticeCode
from app.models.errors import GatewayError
from app.modes.catalog import MODES
from app.settings import Settings, setting_names
from app.web.guard import DOCS_ASSETS
from app.web.mcp_tools import list_tools
from app.web.metrics import PREFIX, Metrics
from tests.support.processes import ROOT, TOKEN

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text()


def routes():
    app = create_app(Settings.parse({"GATEWAY_TOKEN": TOKEN}), lambda: Endpoint("http://127.0.0.1"))
    return [route.path for route in app.routes if not route.path.startswith(DOCS_ASSETS)]


def error_codes(family=GatewayError):
    own = [family.code] if hasattr(family, "code") else []
    return own + [code for kind in family.__subclasses__() for code in error_codes(kind)]


def client_codes():
    return re.findall(r'CallFailed\(\s*"(\w+)"', (ROOT / "app/devbox/client.py").read_text())


def result_fields():
    schemas = (mode.envelope.model_json_schema() for mode in MODES.values())
    models = (model for schema in schemas for model in (schema, *schema["$defs"].values()))
    return [name for model in models for name in model["properties"]]


def metrics():
    registry = Metrics()
    registry.follow_hub(bool, int)
    return re.findall(rf"# TYPE {PREFIX}(\w+)", registry.exposition().decode())


def alerts():
    return re.findall(r"alert: (\w+)", (ROOT / "deploy/prometheus/alerts.yml").read_text())


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("api", routes),
        ("api", error_codes),
        ("api", result_fields),
        pytest.param("api", lambda: [code.value for code in NoticeCode], id="api-notices"),
        pytest.param("api", lambda: [tool.name for tool in list_tools()], id="api-tools"),
        ("settings", setting_names),
        ("operations", error_codes),
        ("operations", client_codes),
        ("operations", metrics),
        ("operations", alerts),
    ],
)
def test_each_name_is_on_its_page(name, public):
    names, text = public(), page(name)
    assert names and [item for item in names if f"`{item}`" not in text] == []


@pytest.mark.parametrize("mode", MODES)
def test_each_parameter_is_in_its_routes_row(mode):
    (row,) = (line for line in page("api").splitlines() if line.startswith(f"| `/v1/{mode}`"))
    assert {name for name in MODES[mode].request.model_fields if f"`{name}`" not in row} == {
        "on_error"  # common to all, and described once
    }


def test_each_command_is_listed():
    commands = typer.main.get_command(cli).commands
    assert commands and [name for name in commands if f"`{name} " not in page("settings")] == []


def test_links_lead_somewhere():
    links = [
        (path.parent / file if file else path, anchor)
        for path in PAGES
        for file, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", path.read_text())
    ]
    assert {target for target, _ in links} == set(PAGES[1:])
    for target, anchor in links:
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
        assert anchor in ["", *(heading.lower().replace(" ", "-") for heading in headings)], target
