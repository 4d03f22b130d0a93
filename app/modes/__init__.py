"""One module per query mode: request model in, answer out. Nothing here knows of HTTP."""
