"""The HTTP side: guard, REST routes, MCP endpoint and metrics."""
