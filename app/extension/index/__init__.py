"""A search index of the palace, held in the hub's memory."""
