"""The way to the palace: an MCP client and one typed view of every hub version."""
