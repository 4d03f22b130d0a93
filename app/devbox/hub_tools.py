"""Which of the hub's own tools an agent gets when it reads through the gateway."""

TOOL_PREFIX = "mempalace_"

# These change one memory, and answer with no stored text.
WRITE_TOOLS = (
    "mempalace_add_drawer",
    "mempalace_update_drawer",
    "mempalace_delete_drawer",
    "mempalace_diary_write",
    "mempalace_create_tunnel",
    "mempalace_kg_add",
    "mempalace_kg_invalidate",
    "mempalace_kg_supersede",
)

# The rest, as of MemPalace 3.11.0, for a harness that can only be told what to switch off.
OTHER_TOOLS = (
    # Reads
    "mempalace_status",
    "mempalace_list_wings",
    "mempalace_list_rooms",
    "mempalace_get_taxonomy",
    "mempalace_get_aaak_spec",
    "mempalace_search",
    "mempalace_check_duplicate",
    "mempalace_get_drawer",
    "mempalace_get_drawers",
    "mempalace_list_drawers",
    "mempalace_diary_read",
    "mempalace_kg_query",
    "mempalace_kg_timeline",
    "mempalace_kg_stats",
    "mempalace_graph_stats",
    "mempalace_traverse",
    "mempalace_find_tunnels",
    "mempalace_list_tunnels",
    "mempalace_follow_tunnels",
    "mempalace_list_hallways",
    # A write that answers with the text of similar drawers, from any wing
    "mempalace_checkpoint",
    # Upkeep of the whole palace, which can also list the primary's files
    "mempalace_mine",
    "mempalace_sync",
    "mempalace_delete_by_source",
    "mempalace_delete_drawers",
    "mempalace_delete_tunnel",
    "mempalace_delete_hallway",
    "mempalace_hook_settings",
    "mempalace_memories_filed_away",
    "mempalace_reconnect",
    # Coordination between agents, which reads what others have sent
    "mempalace_mesh_peers",
    "mempalace_event_append",
    "mempalace_event_list",
    "mempalace_event_wait",
    "mempalace_event_ack",
    "mempalace_task_create",
    "mempalace_artifact_put",
    "mempalace_artifact_get",
    "mempalace_patch_submit",
)
