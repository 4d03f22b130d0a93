"""What the hub can do, as it says itself. Version numbers are never the guide."""

from dataclasses import dataclass
from typing import Any, Self

from pydantic import ValidationError

from app.contract.tools import CLIENT_NAME, PROTOCOL, PROTOCOL_1_TOOL, About, Feature, Version
from app.hub.failures import garbled
from app.hub.tools import CoreTool
from app.models.errors import HubIncompatible, quote

REQUIRED = (
    CoreTool.SEARCH,
    CoreTool.GET_DRAWER,
    CoreTool.LIST_DRAWERS,
    CoreTool.GET_TAXONOMY,
    CoreTool.KG_QUERY,
    CoreTool.KG_TIMELINE,
)


@dataclass(frozen=True)
class Capabilities:
    version: str | None
    arguments_by_tool: dict[str, frozenset[str]]
    extension: About | None  # None also for one whose protocol is not ours
    other_protocol: int | None  # set for such an extension

    @classmethod
    def read(cls, description: dict[str, Any]) -> Self:
        try:
            version = description["serverInfo"].get("version")
            tools = {
                tool["name"]: frozenset(tool["inputSchema"].get("properties", ()))
                for tool in description["tools"]
            }
            about = description.get(CLIENT_NAME)
            protocol = Version.model_validate(about).protocol if about else None
            extension = About.model_validate(about) if protocol == PROTOCOL else None
        except (LookupError, TypeError, AttributeError, ValidationError):
            raise garbled() from None
        if PROTOCOL_1_TOOL in tools:
            protocol = 1
        return cls(
            str(version) if version else None, tools, extension, None if extension else protocol
        )

    def has(self, tool: CoreTool) -> bool:
        return tool in self.arguments_by_tool

    def takes(self, tool: CoreTool, argument: str) -> bool:
        return argument in self.arguments_by_tool.get(tool, ())

    def offers(self, feature: Feature) -> bool:
        return self.extension is not None and feature in self.extension.features

    @property
    def overlaps_reads(self) -> bool:
        """3.6 has one lock for all calls. 3.9 reopens its storage for each read, which fails any
        other. No hub says so, but `get_drawers` came with the version that mended it."""
        return self.has(CoreTool.GET_DRAWERS)

    @property
    def stamps_edits(self) -> bool:
        """No hub says so, but the timeline got its `offset` in the same version, 3.10."""
        return self.takes(CoreTool.KG_TIMELINE, "offset")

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
