"""Finding, starting and supervising a hub."""
