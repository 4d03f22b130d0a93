"""Talking to a hub, which is the MemPalace server that owns the palace."""
