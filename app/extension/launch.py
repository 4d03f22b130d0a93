"""Starts the official core with as much of the extension as its version allows."""

import sys
from contextlib import nullcontext
from pathlib import Path

from app.extension.chroma_store import ChromaStore
from app.extension.core.compatibility import why_untested
from app.extension.core.server import CoreServer
from app.extension.probe import Probe
from app.extension.public_store import PublicStore
from app.extension.store import Clock, Store
from app.extension.tools import internal_tools, public_tools
from app.matching.needle import Needle


def launch(palace: Path, host: str, port: int, *, tuned: bool) -> None:
    core = CoreServer(palace, host, port)
    if reason := why_untested():
        _extend_from_outside(core, reason)
    else:
        _extend_fully(core, tuned)
    core.run()


def _extend_fully(core: CoreServer, tuned: bool) -> None:
    from app.extension.core import internals, tuning

    def open_store(seconds: float) -> Store:
        clock = Clock(seconds, internals.others_are_at_work)
        if segment := internals.chroma_drawers_segment():
            return ChromaStore(internals.chroma_reader, segment, clock)
        return PublicStore(core.collection, internals.reading, clock)

    def warm_up() -> None:
        # The session's client first, then the searcher's: opened under load, the two race.
        for tool, arguments in (("get_drawers", {"drawer_ids": ["a"]}), ("search", {"query": "a"})):
            if error := internals.call_core_tool(f"mempalace_{tool}", arguments).get("error"):
                _say(f"search is not working yet: {error}")
                break  # a search would leave half a palace in an empty directory
        Probe.of(Needle("warm up", near=False))

    for name, tool in (public_tools(open_store, tuned=tuned) | internal_tools(open_store)).items():
        core.add_read_tool(name, tool)
        internals.let_tool_lock_for_itself(name)
    if tuned:
        tuning.tune()
    internals.before_listening(warm_up)
    _say(f"extension loaded, tuning {'on' if tuned else 'off'}")


def _extend_from_outside(core: CoreServer, reason: str) -> None:
    def open_store(seconds: float) -> Store:
        # The core holds its request lock around these tools.
        return PublicStore(core.collection, nullcontext, Clock(seconds, lambda: False))

    tools = public_tools(open_store, tuned=False)
    try:
        tools["gateway_find"]("start-up probe", False, {"wings": ["a", "b"]}, limit=1, seconds=60)
        open_store(60).rows(["start-up probe"])
        for name, tool in tools.items():
            core.add_read_tool(name, tool)
    except Exception as error:
        _say(f"{reason}, and the start-up probe failed ({error!r}). Left out: the whole extension")
    else:
        _say(f"{reason}. Left out: tuning, the trigram index, and facts with their sources")


def _say(message: str) -> None:
    print(f"mempalace-gateway: {message}", file=sys.stderr)
