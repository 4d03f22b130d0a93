"""Two ways to read a hub behind one interface: our extension's tools, or the core's own."""
