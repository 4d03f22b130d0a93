"""The public keys of the owner's identity provider, fetched on demand and kept in memory."""

import asyncio
import json
import math
import ssl
from collections.abc import Iterator
from contextlib import suppress
from ipaddress import ip_address
from time import monotonic
from typing import Any
from urllib.parse import urlsplit

import httpx
import structlog
from jose import JOSEError, jwk
from jose.backends.base import Key

# Only asymmetric algorithms are listed, so that a public key can never sign a token.
ALGORITHMS = {"RSA": ("RS256", "RS384", "RS512"), "EC": ("ES256", "ES384", "ES512")}

FRESH_S = 600  # a key that the issuer withdraws is trusted for this long at most
OUTAGE_S = 24 * 3600  # or for this long, while the issuer cannot be reached
PAUSE_S = 10  # between fetches that do not help, so that bad tokens cannot flood the issuer
FETCH_TIMEOUT_S = 5
MAX_DOCUMENT_BYTES = 1024 * 1024

Keys = dict[str, list[Key]]  # by algorithm

log = structlog.get_logger()


class IssuerFailure(Exception):
    """The message says why the issuer's keys could not be fetched."""


class IssuerKeys:
    """Remembers the issuer's keys, and fetches them again when they are old or do not fit."""

    def __init__(self, issuer: str) -> None:
        self._issuer = issuer
        self._keys: Keys = {}
        self._fetched_at = self._paused_until = -math.inf
        self._fetching = asyncio.Lock()
        self.is_down = False

    @property
    def are_fresh(self) -> bool:
        return monotonic() - self._fetched_at < FRESH_S

    def for_algorithm(self, algorithm: str) -> list[Key]:
        is_trusted = monotonic() - self._fetched_at < OUTAGE_S
        return self._keys.get(algorithm, []) if is_trusted else []

    async def refresh(self) -> None:
        """Does nothing during a pause. Callers that come together share one fetch."""
        asked_at = monotonic()
        async with self._fetching:
            if asked_at < max(self._paused_until, self._fetched_at):
                return
            try:
                self._keys = await fetch_keys(self._issuer)
                self._fetched_at, self.is_down = monotonic(), False
            except IssuerFailure as failure:
                log.warning("issuer_unavailable", message=str(failure))
                self.is_down = True
                self.pause()

    def pause(self) -> None:
        """Holds off the next fetch. A pause is never extended, or a rotation could be missed."""
        if (now := monotonic()) >= self._paused_until:
            self._paused_until = now + PAUSE_S


async def fetch_keys(issuer: str) -> Keys:
    # Trust the system's certificate authorities, since a self-hosted provider may use its own.
    http = httpx.AsyncClient(verify=ssl.create_default_context(), trust_env=False)
    try:
        async with asyncio.timeout(FETCH_TIMEOUT_S), http:
            key_set = await _document(http, await _keys_url(http, issuer))
    except (TimeoutError, httpx.HTTPError, httpx.InvalidURL) as error:
        raise IssuerFailure(f"The issuer cannot be reached: {str(error) or 'no answer'}.") from None
    keys: Keys = {}
    for algorithm, key in _signing_keys(key_set.get("keys")):
        keys.setdefault(algorithm, []).append(key)
    if not keys:
        raise IssuerFailure(
            "The issuer publishes no RS256 or ES256 key. Give it such a signing key."
        )
    return keys


def is_same_url(claimed: object, configured: str) -> bool:
    """Ignores a slash at the end, which providers and people add and drop freely."""
    return isinstance(claimed, str) and claimed.removesuffix("/") == configured.removesuffix("/")


def is_secure_url(url: str) -> bool:
    """Whether nobody on the way could replace what is fetched from this URL."""
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme == "https":
            return bool(parts.hostname)
        host = parts.hostname or ""
        return parts.scheme == "http" and (host == "localhost" or ip_address(host).is_loopback)
    return False


async def _keys_url(http: httpx.AsyncClient, issuer: str) -> str:
    """Reads the issuer's metadata, from where OpenID Connect or else RFC 8414 puts it."""
    parts = urlsplit(issuer.removesuffix("/"))
    for url in (
        f"{parts.geturl()}/.well-known/openid-configuration",
        f"{parts.scheme}://{parts.netloc}/.well-known/oauth-authorization-server{parts.path}",
    ):
        match await _document(http, url):
            case {"issuer": str(named), "jwks_uri": str(keys_url)}:
                if not is_same_url(named, issuer):
                    raise IssuerFailure(f"The issuer calls itself {named!r}. Use that name.")
                if not is_secure_url(keys_url):
                    raise IssuerFailure("The issuer's keys are not served over https.")
                return keys_url
    raise IssuerFailure("GATEWAY_OAUTH_ISSUER serves no OAuth or OpenID metadata with `jwks_uri`.")


async def _document(http: httpx.AsyncClient, url: str) -> dict[str, Any]:
    """Returns the JSON object at this URL, or an empty one if the answer is anything else."""
    # A redirect could lead away from https.
    async with http.stream("GET", url, follow_redirects=False) as response:
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_DOCUMENT_BYTES:
                return {}
    with suppress(ValueError, RecursionError):
        if response.status_code == 200 and isinstance(document := json.loads(body), dict):
            return document
    return {}


def _signing_keys(published: object) -> Iterator[tuple[str, Key]]:
    """Skips a key of a kind that we cannot use, as RFC 7517 asks."""
    for key in published if isinstance(published, list) else ():
        with suppress(JOSEError, ValueError, TypeError, KeyError):
            for algorithm in ALGORITHMS[key["kty"]]:
                if key.get("use", "sig") == "sig" and key.get("alg", algorithm) == algorithm:
                    yield algorithm, jwk.construct(key, algorithm)
