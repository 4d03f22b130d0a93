"""Bearer tokens: making them, and telling which one a request holds."""

import hashlib
import hmac
import secrets
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Any

from jose import ExpiredSignatureError, JOSEError, jwt
from jose.utils import base64url_decode, base64url_encode

from app.contract.wings import WingList, parse_wing_list
from app.models.errors import Unauthorized
from app.models.provenance import is_provenance_name, is_unexpanded_variable
from app.web.exchange import Credential, Exchange

# The prefix lets withholding recognise a token even after it has been replaced.
PREFIX = "mpg_"
AUDIENCE = "mempalace-gateway"
# Format version 2, which adds `wings`. A gateway that knows only version 1 would ignore that claim
# and serve every wing, so these tokens name an audience that it refuses.
AUDIENCE_WITH_WINGS = "mempalace-gateway/v2"
ALGORITHM = "HS256"

_WRONG = "The token is not one that this gateway accepts. Use its current GATEWAY_TOKEN."


def new_shared_token() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def new_device_token(
    secret: str, device: str, agent: str, days: int, wings: Sequence[str] | None = None
) -> tuple[str, str]:
    """The token, and the id by which it can be revoked.

    With `wings` it reads only those. Raises `parse_wing_list`'s ValueError for a bad list.
    """
    token_id = secrets.token_hex(8)
    expires = datetime.now(UTC) + timedelta(days=days)
    claims = {"device": device, "agent": agent, "aud": AUDIENCE, "exp": expires, "jti": token_id}
    if wings is not None:
        claims |= {"aud": AUDIENCE_WITH_WINGS, "wings": parse_wing_list(",".join(wings))}
    return jwt.encode(claims, secret, ALGORITHM), token_id


@dataclass(frozen=True)
class Keyring:
    tokens: Mapping[Credential, str] = field(repr=False)
    device_secret: str | None = field(repr=False)
    revoked_ids: Collection[str]

    def admit(self, authorization: list[str], exchange: Exchange) -> WingList | None:
        """Returns the wings that the token is limited to, if it is."""
        token = _bearer_token(authorization)
        credential = self._which(token)
        provenance = exchange.provenance
        if credential == "metrics" and exchange.route != "/metrics":
            raise Unauthorized("The metrics token opens only /metrics. Use GATEWAY_TOKEN.")
        if credential:
            exchange.credential, provenance.trust = credential, "advisory"
            return None
        if exchange.route == "/metrics":
            raise Unauthorized("/metrics takes GATEWAY_METRICS_TOKEN or GATEWAY_TOKEN.")
        claims = self._verified_claims(token)
        wings = _claimed_wings(claims)
        provenance.device, provenance.agent = _claimed_names(claims)
        exchange.credential, provenance.trust = "device", "verified"
        return wings

    def _which(self, token: str) -> Credential | None:
        # Digests, so that the comparison takes the same time whatever the lengths.
        given = _digest(token)
        found = [
            k for k, known in self.tokens.items() if hmac.compare_digest(given, _digest(known))
        ]
        return found[0] if found else None

    def _verified_claims(self, token: str) -> dict[str, Any]:
        if self.device_secret is None:
            raise Unauthorized(_WRONG)
        # The library compares with one audience only, so `_claimed_wings` checks that claim.
        options = {"verify_aud": False, "require_exp": True, "require_jti": True}
        try:
            claims = jwt.decode(token, self.device_secret, [ALGORITHM], options)
        except ExpiredSignatureError:
            raise Unauthorized("The device token has expired. Make a new one.") from None
        except (JOSEError, ValueError, TypeError, RecursionError):
            raise Unauthorized(_WRONG) from None
        if claims["jti"] in self.revoked_ids:
            raise Unauthorized("The device token has been revoked. Make a new one.")
        if not _is_canonical(token):
            raise Unauthorized(_WRONG)
        return claims


def _claimed_names(claims: dict[str, Any]) -> tuple[str, str]:
    match claims:
        case {"device": str(device), "agent": str(agent)}:
            if is_provenance_name(device) and is_provenance_name(agent):
                return device, agent
    raise Unauthorized(_WRONG)


def _claimed_wings(claims: dict[str, Any]) -> WingList | None:
    """Anything but what `new_device_token` writes is refused, never read as having no limit."""
    audience, wings = claims.get("aud"), claims.get("wings")
    if audience == AUDIENCE and "wings" not in claims:
        return None
    if audience == AUDIENCE_WITH_WINGS and isinstance(wings, list):
        with suppress(TypeError, ValueError):
            if parse_wing_list(",".join(wings)) == tuple(wings):
                return tuple(wings)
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
