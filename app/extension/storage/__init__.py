"""Reading a palace's drawers: from Chroma's own tables, or through the core on any backend."""
