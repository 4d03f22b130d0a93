"""The gateway as an OAuth resource server, as the MCP specification describes one.

It tells clients which identity provider to sign in with, and checks that provider's access tokens.
It issues nothing.
"""

import hashlib
import time
from collections.abc import Collection, Sequence
from typing import Any
from urllib.parse import urlsplit

from app.models.errors import GatewayError, Unauthorized, quote
from app.models.provenance import is_provenance_name
from app.web.issuer import ALGORITHMS, IssuerKeys, is_same_url, is_secure_url
from app.web.token_kinds import Kind, audiences_of, kind_of
from app.web.tokens import CLOCK_SKEW_S, SignedToken, header_of, is_dated, verified_claims

METADATA_PATH = "/.well-known/oauth-protected-resource"

_MAY_BE_AN_ID_TOKEN = (
    "Nothing tells this token from an ID token. Have the client send its access token, and the "
    "issuer give that a `scope` claim."
)


class IssuerUnavailable(GatewayError):
    """This is not a 401, because a client would then discard a token that may be good."""

    status, code = 503, "issuer_unavailable"


def public_url(audiences: Sequence[str]) -> str | None:
    """The first audience that is a URL is also the address by which clients know the gateway."""
    return next(filter(is_secure_url, audiences), None)


class ResourceServer:
    """Accepts a token for any of the `audiences`.

    If none is a URL, the gateway's address is made from each request's Host. The guard must have
    checked that.
    """

    def __init__(
        self,
        issuer: str,
        audiences: Sequence[str],
        subjects: Collection[str],
        scopes: Sequence[str],
        root_path: str,
    ) -> None:
        self._issuer, self._audiences, self._subjects = issuer, audiences, subjects
        self._scopes, self._root_path = scopes, root_path
        self._keys = IssuerKeys(issuer)
        self._url = public_url(audiences)
        path = urlsplit(self._url or f"{root_path}/mcp").path.removesuffix("/")
        self._own_path = METADATA_PATH + path.removeprefix(root_path)
        self.metadata_paths = {METADATA_PATH, METADATA_PATH + path, self._own_path}

    def metadata(self, host: str) -> dict[str, object]:
        return {
            "resource": self._resource(host),
            "resource_name": "mempalace-gateway",
            "authorization_servers": [self._issuer],
            # A client asks for these. Some providers refuse a sign-in that asks for none.
            "scopes_supported": list(self._scopes),
            "bearer_methods_supported": ["header"],
        }

    def challenge(self, host: str, *, has_token: bool) -> str:
        """Returns the WWW-Authenticate header of a 401, which starts a client's sign-in."""
        url = urlsplit(self._resource(host))
        # Clients are sent to an address under the proxy's prefix, since only those reach us.
        metadata = f"{url.scheme}://{url.netloc}{self._root_path}{self._own_path}"
        error = 'error="invalid_token", ' if has_token else ""
        return f'Bearer {error}resource_metadata="{metadata}", scope="{" ".join(self._scopes)}"'

    def _resource(self, host: str) -> str:
        # OAuth allows plain http only on loopback.
        scheme = "http" if is_secure_url(f"http://{host}") else "https"
        return self._url or f"{scheme}://{host.lower().removesuffix(':443')}{self._root_path}/mcp"

    async def read(self, token: str) -> SignedToken:
        """Checks the signature, and says who holds the token and whether it is meant for us."""
        header = header_of(token)
        claims = await self._verified_claims(token, _checked_algorithm(header))
        subject = claims.get("sub")
        if not (isinstance(subject, str) and subject.isascii() and subject.strip().isprintable()):
            raise Unauthorized(
                "The access token names no subject in ASCII. Have the issuer give it a `sub` claim."
            )
        if not is_dated(claims):
            raise Unauthorized(
                "The access token has no expiry, or a time that is no number. Have the issuer "
                "give it a lifetime."
            )
        client = str(claims.get("client_id") or claims.get("azp") or "")
        return SignedToken(
            credential="oauth",
            # The issuer's own `jti` is optional, and may be any text.
            id=hashlib.sha256(token.rpartition(".")[0].encode()).hexdigest()[:16],
            device=subject.strip(),
            agent=client if is_provenance_name(client) else None,
            # If the issuer's clock is ahead, a token from before a revocation seems to be later.
            issued_at=claims.get("iat", 0) - CLOCK_SKEW_S,
            expires_at=claims["exp"],
            objection=self._objection(claims, kind_of(header, claims)),
        )

    async def _verified_claims(self, token: str, algorithm: str) -> dict[str, Any]:
        keys = self._keys

        def attempt() -> dict[str, Any] | None:
            return verified_claims(token, keys.for_algorithm(algorithm), algorithm)

        if keys.are_fresh and (claims := attempt()) is not None:
            return claims
        await keys.refresh()  # the issuer may have changed its keys
        if (claims := attempt()) is not None:
            return claims
        keys.pause()
        if keys.is_down:
            raise IssuerUnavailable(
                "The token cannot be checked, because the gateway cannot fetch the issuer's keys. "
                "Its log says why."
            )
        raise Unauthorized(
            f"The access token is not signed by a key of {self._issuer}. Sign in there again, or "
            "correct GATEWAY_OAUTH_ISSUER."
        )

    def _objection(self, claims: dict[str, Any], kind: Kind) -> str | None:
        """The issuer has signed these claims, so a message may quote them."""
        if not is_same_url(issuer := claims.get("iss"), self._issuer):
            return (
                f"The access token's issuer is not GATEWAY_OAUTH_ISSUER, but {quote(str(issuer))}. "
                f"Sign in at {self._issuer}, or correct the setting."
            )
        if kind == "other":
            return (
                "This is an ID token, or another that grants no access. Have the client send its "
                "access token."
            )
        if objection := self._objection_to_audience(audiences_of(claims), kind):
            return objection
        if claims["sub"] not in self._subjects:
            return (
                f"The access token's subject, {quote(claims['sub'])}, is not in "
                "GATEWAY_OAUTH_SUBJECTS. The gateway's owner can add it."
            )
        if max(claims.get("iat", 0), claims.get("nbf", 0)) > time.time() + CLOCK_SKEW_S:
            return "The access token is dated in the future. Set the issuer's and gateway's clocks."
        if "cnf" in claims:
            return "The access token is bound to a client's key. Ask for a plain bearer token."
        return None

    def _objection_to_audience(self, named: list[str], kind: Kind) -> str | None:
        matched = [ours for ours in self._audiences if any(is_same_url(n, ours) for n in named)]
        if matched:
            # An ID token is for a client, so one for our URL needs no other mark.
            return None if kind == "access" or self._url in matched else _MAY_BE_AN_ID_TOKEN
        whose = f"another audience, {', '.join(map(quote, named[:3]))}" if named else "no audience"
        # Adding just any audience is bad advice: Keycloak gives every client's tokens `account`.
        objection = (
            f"The access token is for {whose}. Have the issuer put "
            f"{self._url or self._audiences[0]} in `aud`. If it puts the client's id there, as "
            "Authentik does, add that id to GATEWAY_OAUTH_AUDIENCE."
        )
        return f"{objection} {_MAY_BE_AN_ID_TOKEN}" if named and kind == "unmarked" else objection


def _checked_algorithm(header: dict[str, Any]) -> str:
    """Anyone can have written this header, so no message quotes it."""
    if not header:
        # A shared token can be any word, so an outdated one looks the same.
        raise Unauthorized(
            "The token is not one that this gateway accepts. If it is from a sign-in, it is "
            "opaque: have the issuer give JWT access tokens (Authelia: set "
            "access_token_signed_response_alg; Auth0: name an API). If not, it is wrong or old."
        )
    if "enc" in header:
        raise Unauthorized(
            "The access token is encrypted. Have the issuer only sign it (Authentik: clear the "
            "Encryption Key; Auth0: name an API)."
        )
    algorithm = str(header.get("alg"))
    if algorithm.startswith("HS"):
        raise Unauthorized(
            "The access token is signed with a shared secret, as by HS256. Have the issuer sign "
            "with RS256 or ES256 (Authentik: choose a Signing Key)."
        )
    if not any(algorithm in names for names in ALGORITHMS.values()):
        raise Unauthorized(
            "The gateway cannot check the access token's kind of signature. Have the issuer sign "
            "with RS256 or ES256."
        )
    return algorithm
