"""The calling side: `ask` and `connect`."""
