"""What is known of one request as it passes through. The log and the metrics both read it."""

import secrets
from dataclasses import dataclass, field
from typing import Literal, Self

from starlette.types import Scope

from app.models.envelope import AnyEnvelope
from app.models.parameters import View
from app.models.provenance import Provenance
from app.rules.access import Access
from app.web.hang_up import HUNG_UP

Credential = Literal["shared", "previous", "metrics", "device", "oauth"]


@dataclass
class Exchange:
    provenance: Provenance
    route: str
    credential: Credential | None = None
    access: Access = Access(token_wings=())  # noqa: RUF009 - no wing, until the guard says more
    view: View = "full"
    mode: str = "none"
    over_mcp: bool = False
    envelope: AnyEnvelope | None = None
    error_code: str | None = None
    status: int = HUNG_UP  # until a response replaces it
    cors_headers: dict[str, str] = field(default_factory=dict)

    @classmethod
    def begin(cls, route: str) -> Self:
        return cls(Provenance(request_id=secrets.token_hex(16)), route)

    def answered(self, envelope: AnyEnvelope) -> None:
        self.envelope = envelope
        if envelope.status == "unavailable":  # still a failure, though the caller asked for a 200
            self.error_code = envelope.notices[0].code


def exchange_of(scope: Scope) -> Exchange:
    exchange: Exchange = scope["exchange"]
    return exchange
