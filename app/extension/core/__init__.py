"""The only code that imports the core, which is MemPalace itself."""
