"""The only code that imports the core.

`server` works with any version. `internals` and `tuning` reach behind the core's public names,
and are used only with the version that they were tested with.
"""
