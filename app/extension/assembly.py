"""Puts the extension together from the features that this core and this palace allow."""

import logging
import shutil
import threading
from contextlib import suppress

from app import __version__
from app.contract import drawer_tools, record_tools, search_tools, tools
from app.contract.tools import Fault, Feature
from app.extension import memory, pace
from app.extension.core.embedder import QueryEmbedder
from app.extension.core.server import NEEDS, CoreServer, missing_name
from app.extension.faults import Failure
from app.extension.graph.reads import Graph
from app.extension.index.owner import Index
from app.extension.index.snapshot import Loading, Off, Ready
from app.extension.reads.drawers import Drawers
from app.extension.reads.outline import outline
from app.extension.reads.record import Record
from app.extension.reads.search import Search
from app.extension.reads.verbatim import Verbatim
from app.extension.storage.choice import storage_of
from app.extension.storage.pieces import Pieces
from app.extension.tools import Toolbox
from app.matching.needle import Needle

FULL_DISK_BYTES = 1024 * 1024
_WORK_WHILE_LOADING = {Feature.FETCH, Feature.SEARCH, Feature.FACTS, Feature.TUNNELS}

log = logging.getLogger(__name__)


class Extension:
    """All that we add to a hub: the tools that the gateway calls, and the index behind them."""

    def __init__(self, core: CoreServer, *, tuned: bool, index_memory_mb: int) -> None:
        self.toolbox = toolbox = Toolbox(self.about, core)
        self._core = core
        self._tuned = tuned
        self._features = {feature for feature in Feature if _core_has(feature)}
        storage = storage_of(core)
        self._index = index = Index(storage, core.writes, index_memory_mb * 1_000_000)
        self._embedder = QueryEmbedder(storage)
        has_graph = Feature.FACTS in self._features
        self._graph = Graph(core, index.catalog, storage) if has_graph else None

        drawers = Drawers(storage, index, self._graph)
        toolbox.add(drawer_tools.COUNTS, drawers.counts)
        toolbox.add(drawer_tools.FETCH, drawers.fetch)
        toolbox.add(drawer_tools.NEWEST, drawers.newest)
        toolbox.add(drawer_tools.SIBLINGS, drawers.siblings)
        toolbox.add(drawer_tools.HOLDERS, drawers.holders)
        toolbox.add(drawer_tools.FIND, Verbatim(drawers).find)
        toolbox.add(drawer_tools.TUNNELS, lambda _: drawer_tools.Tunnels(tunnels=core.tunnels()))
        record = Record(drawers, index, self._embedder)
        toolbox.add(record_tools.COUNT, record.count)
        toolbox.add(record_tools.SAMPLE, record.sample)
        toolbox.add(record_tools.VECTORS, record.vectors)
        toolbox.add(search_tools.SURVEY, lambda asked: outline(index.catalog(), asked))
        toolbox.add(search_tools.SEARCH, Search(drawers, index, self._embedder).rank)
        if self._graph:
            self._graph.add_tools(toolbox)

    def start(self) -> None:
        """Returns when the port may open. A large palace goes on loading after that."""
        memory.begin_loading()
        pace.give_head_start()
        with pace.serving(None):
            threading.Thread(target=self._warm_up, daemon=True).start()
            self._index.start()
            for step in (self._index.current, self._core.open_storage):
                with suppress(Failure):  # each read will report it
                    step()
        self._embedder.start("warm up", self._index.loads)
        log.info("mempalace-gateway: extension loaded, with %s", ", ".join(sorted(self._features)))

    def about(self) -> tools.About:
        snapshot, features = self._index.latest, self._features
        if isinstance(snapshot, Loading) and snapshot.takes_long:
            features = features & _WORK_WHILE_LOADING
        is_off = isinstance(snapshot, Off) or Feature.SEARCH not in features
        return tools.About(
            version=__version__,
            protocol=tools.PROTOCOL,
            tuned=self._tuned,
            features=sorted(features),
            index="off" if is_off else "ready" if isinstance(snapshot, Ready) else "building",
            writing=self._core.writes.under_way > 0,
            faults=self._faults(),
        )

    def _warm_up(self) -> None:
        if self._graph:
            with pace.short_turns():
                self._graph.warm_up()
        Pieces.of(Needle("warm up", near=False), chunk_chars=800)  # fills a table of characters

    def _faults(self) -> list[Fault]:
        faults = [Fault.DAMAGED_VECTORS] if self._core.distrusts_its_vectors() else []
        with suppress(OSError):
            if shutil.disk_usage(self._core.palace).free < FULL_DISK_BYTES:
                faults.append(Fault.DISK_FULL)
        return faults


def _core_has(feature: Feature) -> bool:
    if missing := missing_name(NEEDS.get(feature, ())):
        log.warning("mempalace-gateway: this core lacks %s. Left out: %s", missing, feature)
    return missing is None
