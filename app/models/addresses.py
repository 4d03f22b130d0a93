"""Hosts and origins, compared as parsed values and never as text."""

import re
from dataclasses import dataclass
from ipaddress import IPv6Address
from typing import Self

_AUTHORITY = re.compile(
    r"(?: \[ (?P<ipv6>[0-9a-f:.]+) \] | (?P<name> [a-z0-9_-]+ (?:\.[a-z0-9_-]+)* ) \.? )"
    r"(?: : (?P<port>[0-9]{1,5}) )?",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_DEFAULT_PORTS = {"http": 80, "https": 443}


@dataclass(frozen=True)
class Host:
    name: str
    port: int | None

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _AUTHORITY.fullmatch(text)
        if found is None or int(found["port"] or 0) > 65535:
            raise ValueError("not a host")
        name = f"[{IPv6Address(found['ipv6'])}]" if found["ipv6"] else found["name"].lower()
        return cls(name, int(found["port"]) if found["port"] else None)

    def admits(self, asked: "Host") -> bool:
        """Whether this entry of the allow list covers a request's Host."""
        # Clients leave out the default port, and behind a proxy we cannot tell which one it was.
        ports = _DEFAULT_PORTS.values() if asked.port is None else [asked.port]
        return self.name == asked.name and (self.port is None or self.port in ports)


@dataclass(frozen=True)
class Origin:
    scheme: str
    host: Host

    @classmethod
    def parse(cls, text: str) -> Self:
        scheme, _, authority = text.partition("://")
        scheme = scheme.lower()
        if scheme not in _DEFAULT_PORTS:
            raise ValueError("not an origin")
        host = Host.parse(authority)
        port = _DEFAULT_PORTS[scheme] if host.port is None else host.port
        return cls(scheme, Host(host.name, port))


def base_url(url: str) -> str:
    """A server's address without the `/mcp` that people often copy with it."""
    return url.strip().rstrip("/").removesuffix("/mcp")
