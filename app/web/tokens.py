"""Bearer tokens: making them, and telling which one a request holds."""

import hashlib
import hmac
import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from jose import ExpiredSignatureError, JOSEError, jwt
from jose.utils import base64url_decode, base64url_encode

from app.models.errors import Unauthorized
from app.models.provenance import is_provenance_name, is_unexpanded_variable
from app.web.exchange import Credential, Exchange

# The prefix lets withholding recognise a token even after it has been replaced.
PREFIX = "mpg_"
AUDIENCE = "mempalace-gateway"
ALGORITHM = "HS256"

_WRONG = "The token is not one that this gateway accepts. Use its current GATEWAY_TOKEN."


def new_shared_token() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def new_device_token(secret: str, device: str, agent: str, days: int) -> tuple[str, str]:
    """The token, and the id by which it can be revoked."""
    token_id = secrets.token_hex(8)
    expires = datetime.now(UTC) + timedelta(days=days)
    claims = {"device": device, "agent": agent, "aud": AUDIENCE, "exp": expires, "jti": token_id}
    return jwt.encode(claims, secret, ALGORITHM), token_id


@dataclass(frozen=True)
class Keyring:
    tokens: Mapping[Credential, str] = field(repr=False)
    device_secret: str | None = field(repr=False)
    revoked_ids: Collection[str]

    def admit(self, authorization: list[str], exchange: Exchange) -> None:
        token = _bearer_token(authorization)
        credential = self._which(token)
        provenance = exchange.provenance
        if credential == "metrics" and exchange.route != "/metrics":
            raise Unauthorized("The metrics token opens only /metrics. Use GATEWAY_TOKEN.")
        if credential:
            exchange.credential, provenance.trust = credential, "advisory"
        elif exchange.route == "/metrics":
            raise Unauthorized("/metrics takes GATEWAY_METRICS_TOKEN or GATEWAY_TOKEN.")
        else:
            provenance.device, provenance.agent = self._claimed_by(token)
            exchange.credential, provenance.trust = "device", "verified"

    def _which(self, token: str) -> Credential | None:
        # Digests, so that the comparison takes the same time whatever the lengths.
        given = _digest(token)
        found = [
            k for k, known in self.tokens.items() if hmac.compare_digest(given, _digest(known))
        ]
        return found[0] if found else None

    def _claimed_by(self, token: str) -> tuple[str, str]:
        if self.device_secret is None:
            raise Unauthorized(_WRONG)
        required = {"require_aud": True, "require_exp": True, "require_jti": True}
        try:
            claims = jwt.decode(token, self.device_secret, [ALGORITHM], required, AUDIENCE)
        except ExpiredSignatureError:
            raise Unauthorized("The device token has expired. Make a new one.") from None
        except (JOSEError, ValueError, TypeError, RecursionError):
            raise Unauthorized(_WRONG) from None
        if claims["jti"] in self.revoked_ids:
            raise Unauthorized("The device token has been revoked. Make a new one.")
        names = claims.get("device"), claims.get("agent")
        match names:
            case str(device), str(agent) if _is_canonical(token):
                if is_provenance_name(device) and is_provenance_name(agent):
                    return device, agent
        raise Unauthorized(_WRONG)


def _bearer_token(authorization: list[str]) -> str:
    if len(authorization) != 1:
        raise Unauthorized("Send the token in one header: Authorization: Bearer <token>.")
    scheme, _, token = authorization[0].partition(" ")
    token = token.strip()
    if scheme.lower() != "bearer":
        raise Unauthorized("Authorization must be the word Bearer, a space and the token.")
    if not token:
        raise Unauthorized("The token is empty, as from an unset variable. Set it.")
    if is_unexpanded_variable(token):
        raise Unauthorized(
            "The token is a variable that was not expanded. Set it where the client starts, and "
            "in a shell use double quotes."
        )
    return token


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode()).digest()


def _is_canonical(token: str) -> bool:
    """The decoder forgives stray characters and spare bits, so an altered signature could pass."""
    signature = token.rpartition(".")[2].encode()
    return base64url_encode(base64url_decode(signature)) == signature
