"""Says who asked. The author of a drawer is described by its `Source`."""

import re
from typing import Literal

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

Trust = Literal["none", "advisory", "verified"]

MAX_NAME_CHARS = 64
NAME_RULE = f"1 to {MAX_NAME_CHARS} ASCII letters, digits, spaces or ._-/:'"
_NAME = re.compile(rf"[A-Za-z0-9 ._\-/:']{{1,{MAX_NAME_CHARS}}}")
# Matches a variable as shells, agents' configs and cmd.exe write one.
_VARIABLE = re.compile(r"\$\{[^}]*\}|\$[A-Za-z_]\w*|\{env:[^}]*\}|%[A-Za-z_]\w*%")


class Provenance(BaseModel):
    """Who asked."""

    device: str | None = None
    agent: str | None = None
    trust: Trust = Field("none", description="`verified` only with a device or OAuth token.")
    primary: str | None = None
    request_id: str | None = None
    # Only the log and the status show this. It would lengthen every other answer.
    token_id: SkipJsonSchema[str | None] = Field(None, exclude=True)


def is_provenance_name(text: str) -> bool:
    return _NAME.fullmatch(text) is not None and not text.isspace()


def is_unexpanded_variable(text: str) -> bool:
    return _VARIABLE.fullmatch(text) is not None
