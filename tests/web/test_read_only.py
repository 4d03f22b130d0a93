import asyncio

import pytest

from app.hub.client import Budget, Endpoint, HubClient
from app.hub.tools import ReadTool
from app.modes.catalog import MODES
from tests.support.in_process import wired
from tests.support.wire import call_tool

READS = {
    *("initialize", "tools/list", "mempalace_search", "mempalace_get_taxonomy"),
    *("mempalace_get_drawer", "mempalace_get_drawers", "mempalace_list_drawers"),
    *("mempalace_kg_query", "mempalace_kg_timeline"),
    *("gateway_about", "gateway_search", "gateway_find", "gateway_newest", "gateway_outline"),
    *("gateway_facts", "gateway_entities"),
}


def test_no_route_or_tool_name_makes_the_gateway_send_anything_but_reads(rig):
    hub_tools = [tool["name"] for tool in rig.hub.request("tools/list")["tools"]]
    with wired(rig.hub) as (client, wire):
        for mode in MODES.values():
            for method in ("GET", "POST", "PUT", "DELETE"):
                client.request(method, f"/v1/{mode.name}", params=mode.example)
            client.post(f"/v1/{mode.name}", json={**mode.example, "name": "mempalace_kg_add"})
        for name in hub_tools:
            call_tool(client, name, drawer_id=rig.ids["redis"])
        client.get("/readyz")
    assert len(set(wire.sent)) >= 8
    assert set(wire.sent) <= READS


def test_the_client_refuses_a_tool_outside_its_list(stock):
    assert set(ReadTool) < READS
    client = HubClient(Endpoint(stock.hub.url), lambda *_: None)
    with pytest.raises(ValueError, match="mempalace_delete_drawer"):
        asyncio.run(client.call("mempalace_delete_drawer", {"drawer_id": "x"}, Budget(5)))
