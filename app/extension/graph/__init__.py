"""The knowledge graph inside the hub: a copy in memory, and the reads that it answers."""
