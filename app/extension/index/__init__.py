"""What the extension keeps in memory about a palace. `owner.py` is the place to start reading."""
