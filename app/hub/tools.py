"""The closed list of tools that the gateway can call. Nothing else can be put on the wire.

Some of the core's tools look like reads and are not: `follow_tunnels`, `reconnect`,
`hook_settings` and `memories_filed_away` all change something.
"""

from enum import StrEnum


class ReadTool(StrEnum):
    SEARCH = "mempalace_search"
    GET_DRAWER = "mempalace_get_drawer"
    GET_DRAWERS = "mempalace_get_drawers"
    LIST_DRAWERS = "mempalace_list_drawers"
    GET_TAXONOMY = "mempalace_get_taxonomy"
    KG_QUERY = "mempalace_kg_query"
    KG_TIMELINE = "mempalace_kg_timeline"

    # Added by our extension.
    ABOUT = "gateway_about"
    SEARCH_WHOLE = "gateway_search"
    FIND = "gateway_find"
    NEWEST = "gateway_newest"
    OUTLINE = "gateway_outline"
    FACTS = "gateway_facts"
    ENTITIES = "gateway_entities"
