"""Every way in which a hub says no, as one of our errors.

The hub's own words are matched but never passed on: they can hold the palace's path.
"""

from typing import Any

from app.models.errors import (
    GatewayError,
    HubError,
    HubIncompatible,
    HubUnavailable,
    InvalidRequest,
)

SEE_LOG = "The hub's log has the details."


class PassingFault(HubError):
    """What the core says when one call reopens its storage under another. Worth asking again."""


class ConnectionDropped(HubUnavailable):
    """The hub hung up without a word, as it does in a burst."""


class HubChanged(HubIncompatible):
    """The hub lacks a tool or an argument that it once listed."""


class NoSuchDrawer(HubError):
    pass


class ReplyTooLarge(HubError):
    pass


def garbled() -> HubError:
    return HubError(
        "The hub's reply is cut short or not what MemPalace sends. Check that GATEWAY_HUB_URL "
        "names a MemPalace hub."
    )


def from_http_status(status: int) -> GatewayError:
    if status == 401:
        return HubError("The hub refused the gateway's token. Set GATEWAY_HUB_TOKEN to the hub's.")
    if status == 403:
        return HubError(
            "The hub refused the host name in GATEWAY_HUB_URL. Use its loopback address, or list "
            "the name in the hub's MEMPALACE_MCP_EXTRA_ALLOWED_HOSTS."
        )
    if status in (502, 503, 504):
        return HubUnavailable(f"A proxy in front of the hub answered {status}. Start the hub.")
    return HubError(f"The hub answered HTTP {status}. Check GATEWAY_HUB_URL.")


def from_rpc_error(error: Any) -> GatewayError:
    match error.get("code") if isinstance(error, dict) else None:
        case -32601 | -32602:
            return HubChanged(
                "The hub lacks a tool or an argument that this needs. Run MemPalace 3.6.0 or later."
            )
        case -32001:
            return HubUnavailable("Another process holds the palace. Stop it, or let it finish.")
        case -32002:
            return HubError("The palace failed the hub's integrity check. Run `mempalace repair`.")
        case -32003:
            return HubError("The hub is read-only, and refused this call as if it were a write.")
        case _:
            return from_tool_error(str(error))


def from_tool_error(text: str) -> GatewayError:
    if text.startswith("Drawer not found"):
        return NoSuchDrawer("The hub has no such drawer.")
    if "'RustBindingsAPI' object has no attribute" in text:
        return PassingFault("The hub kept reopening its storage. Try again.")
    if text.startswith(("Unknown backend", "Backend open failed")):
        return PassingFault(
            f"The hub could not open its palace. If that is new, file a first drawer. {SEE_LOG}"
        )
    if text.startswith(("No palace found", "Chroma database missing")):
        return PassingFault(
            "The hub has no palace to read. If it is new, file a first drawer. Otherwise check "
            "the hub's --palace, and that it may write there."
        )
    if "enable_truncation" in text:
        return HubError("The hub cannot embed. Install 'tokenizers<1' beside it and restart it.")
    name = text.partition(" ")[0]
    if name in ("wing", "room", "entity", "source_file", "since", "before"):
        return InvalidRequest(f"{name} has a value that the hub does not accept.")
    if any(word in text.lower() for word in ("embed", "onnx", "model")):
        return HubError(f"The hub's embedding model is missing or does not fit. {SEE_LOG}")
    return HubError(f"The hub could not answer this. {SEE_LOG}")
