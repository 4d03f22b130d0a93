"""What the hub can do, as its own tool list says."""

from dataclasses import dataclass
from typing import Any, Self

from app.hub.failures import garbled
from app.hub.tools import ReadTool
from app.models.errors import HubIncompatible, quote

REQUIRED = (
    ReadTool.SEARCH,
    ReadTool.GET_DRAWER,
    ReadTool.LIST_DRAWERS,
    ReadTool.GET_TAXONOMY,
    ReadTool.KG_QUERY,
    ReadTool.KG_TIMELINE,
)


@dataclass(frozen=True)
class Capabilities:
    version: str | None
    arguments_by_tool: dict[str, frozenset[str]]

    @classmethod
    def read(cls, description: dict[str, Any]) -> Self:
        try:
            version = description["serverInfo"].get("version")
            tools = {
                tool["name"]: frozenset(tool["inputSchema"].get("properties", ()))
                for tool in description["tools"]
            }
        except (LookupError, TypeError, AttributeError):
            raise garbled() from None
        return cls(str(version) if version else None, tools)

    def has(self, tool: ReadTool) -> bool:
        return tool in self.arguments_by_tool

    def takes(self, tool: ReadTool, argument: str) -> bool:
        return argument in self.arguments_by_tool.get(tool, ())

    @property
    def overlaps_reads(self) -> bool:
        """Hubs from before this tool gain nothing from it: 3.6 has one lock, and 3.9 reopens its
        storage for each read, which fails the others."""
        return self.has(ReadTool.GET_DRAWERS)

    def require(self, pinned_version: str | None) -> None:
        if missing := [tool for tool in REQUIRED if not self.has(tool)]:
            raise HubIncompatible(
                f"The hub does not offer {', '.join(missing)}. Point GATEWAY_HUB_URL at a full "
                "MemPalace hub, 3.6.0 or later."
            )
        if pinned_version and self.version != pinned_version:
            raise HubIncompatible(
                f"The hub is version {quote(self.version or 'unknown')}, but GATEWAY_HUB_VERSION "
                f"asks for {pinned_version}. Run that version, or change the setting."
            )
