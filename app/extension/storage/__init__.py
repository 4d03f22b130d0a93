"""Reading a palace's rows, on each kind of storage. `rows.py` has the interface."""
