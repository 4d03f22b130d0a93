"""Finds the lines of `.env` that look like our settings, but would have no effect.

python-dotenv passes over such a line, and the setting's default then applies. For a setting that
hides or revokes something, nobody would notice.
"""

import re
from collections.abc import Iterator
from io import StringIO

from dotenv import dotenv_values
from dotenv.parser import parse_stream


def ineffective_lines(text: str, prefix: str, only_once: str) -> Iterator[str]:
    """Yields a message for each. `only_once` names a variable that no later line may replace."""
    our_name = re.compile(rf"^[^#\n]*?({prefix}\w+)", re.IGNORECASE | re.MULTILINE)
    our_assignment = re.compile(rf"({prefix}\w+)\s*=")
    values = []
    for entry in parse_stream(StringIO(text)):
        # NAME:value is read as one long name without a value.
        if entry.error or (entry.key and entry.value is None and not entry.key.isidentifier()):
            for name in our_name.findall(entry.original.string):
                yield f"{name} in .env must be written NAME=value, with one pair of quotes at most."
        elif entry.key and entry.value is not None:
            for name in our_assignment.findall(entry.value):
                yield (
                    f"{name} in .env is inside the value of {entry.key}. Give it a line of its "
                    "own, and close any quote before it."
                )
            if entry.key.upper() == only_once:
                values.append(entry.value)
                if "${" in entry.value and not dotenv_values(stream=StringIO(text))[entry.key]:
                    yield f"{only_once} in .env is taken from a variable that is not set."
    if any(value.strip() and value != values[-1] for value in values):
        yield f"{only_once} is in .env more than once. Keep one line, with commas between entries."
