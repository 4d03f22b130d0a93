"""Where a hub is, and how to be let in."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Endpoint:
    url: str
    token: str | None = field(default=None, repr=False)
    log_name: str | None = None  # where a hub that we started logs, as messages may spell it
