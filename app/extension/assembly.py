"""Puts the extension together from the features that this core and this palace allow."""

import logging
import shutil
import threading
from contextlib import suppress

from app import __version__
from app.contract import drawer_tools, graph_tools, search_tools, tools
from app.contract.tools import Fault, Feature, NoIndex
from app.extension.core.embedder import QueryEmbedder
from app.extension.core.server import NEEDS, CoreServer, missing_name
from app.extension.faults import Failure
from app.extension.index.builder import Builder
from app.extension.index.mirror import ChromaMirror, Mirror, SnapshotMirror
from app.extension.reads.citations import CitationIndex
from app.extension.reads.drawers import Drawers
from app.extension.reads.facts import Facts
from app.extension.reads.outline import outline
from app.extension.reads.search import Search
from app.extension.reads.verbatim import Verbatim
from app.extension.storage.chroma import ChromaStore
from app.extension.storage.pieces import Pieces
from app.extension.storage.public import PublicStore
from app.extension.storage.sql import SqlFile
from app.extension.tools import Toolbox
from app.matching.needle import Needle

# The port opens after these at the latest. Until then, waiting spares callers a lesser answer.
WAIT_FOR_CATALOG_S = 20
WAIT_FOR_EMBEDDER_S = 3
WAIT_FOR_INDEX_S = 1
FULL_DISK_BYTES = 1024 * 1024

log = logging.getLogger(__name__)


class Extension:
    """All that we add to a hub: the tools that the gateway calls, and the index behind them."""

    def __init__(self, core: CoreServer, *, tuned: bool, index_memory_mb: int) -> None:
        self.toolbox = Toolbox(self.about, core.failed_its_integrity_check)
        self._core = core
        self._tuned = tuned
        self._features: set[Feature] = set()
        self._mirror: Mirror | None = None
        self._builder: Builder | None = None
        self._embedder = QueryEmbedder()
        has_graph = _core_has("facts")
        if _core_has("drawers"):
            self._add_drawers(CitationIndex(core) if has_graph else None, index_memory_mb)
        if has_graph:
            facts = Facts(core, self._mirror.catalog if self._mirror else None)
            self.toolbox.add(graph_tools.FACTS, facts.page)
            self.toolbox.add(graph_tools.ENTITY, facts.entity)
            self._features.add(Feature.FACTS)
        if _core_has("tunnels"):
            self.toolbox.add(
                drawer_tools.TUNNELS, lambda _: drawer_tools.Tunnels(tunnels=core.tunnels())
            )
            self._features.add(Feature.TUNNELS)

    def start(self) -> None:
        warming = threading.Thread(target=self._warm_up, args=[self._open_palace()], daemon=True)
        warming.start()
        if self._builder and isinstance(mirror := self._mirror, ChromaMirror):
            self._builder.start(with_search=Feature.SEARCH in self._features)
            self._builder.has_tried.wait(WAIT_FOR_CATALOG_S)
            if mirror.has_catalog:
                self._builder.wait_until_filled(WAIT_FOR_INDEX_S)
        warming.join(WAIT_FOR_EMBEDDER_S)
        log.info("mempalace-gateway: extension loaded, with %s", ", ".join(sorted(self._features)))

    def about(self) -> tools.About:
        features = self._features
        if self._mirror and self._mirror.is_building:
            features = features - {Feature.DRAWERS, Feature.VERBATIM}
        return tools.About(
            version=__version__,
            protocol=tools.PROTOCOL,
            tuned=self._tuned,
            features=sorted(features),
            index=self._index_state(),
            writing=self._core.writes.under_way > 0,
            faults=self._faults(),
        )

    def _add_drawers(self, citations: CitationIndex | None, index_memory_mb: int) -> None:
        core, toolbox = self._core, self.toolbox
        chroma = ChromaStore(
            SqlFile(core.palace / "chroma.sqlite3"), core.collection_name, core.writes
        )
        if core.uses_chroma and _has_known_tables(chroma):
            mirror = ChromaMirror(chroma, index_memory_mb * 1_000_000)
            drawers = Drawers(chroma, mirror, citations)
            self._builder = Builder(core, chroma, mirror)
            if _core_has("search"):
                toolbox.add(
                    search_tools.SEARCH, Search(drawers, mirror, self._builder, self._embedder).rank
                )
                self._features.add(Feature.SEARCH)
        else:
            public = PublicStore(core.with_collection)
            drawers = Drawers(public, SnapshotMirror(public, core.writes), citations)
        self._mirror = drawers.mirror
        toolbox.add(drawer_tools.COUNTS, drawers.counts)
        toolbox.add(drawer_tools.FETCH, drawers.fetch)
        toolbox.add(drawer_tools.NEWEST, drawers.newest)
        toolbox.add(drawer_tools.SIBLINGS, drawers.siblings)
        toolbox.add(drawer_tools.HOLDERS, drawers.holders)
        toolbox.add(search_tools.SURVEY, lambda asked: outline(drawers.mirror.catalog(), asked))
        toolbox.add(drawer_tools.FIND, Verbatim(drawers, toolbox.others_are_waiting).find)
        self._features |= {Feature.DRAWERS, Feature.VERBATIM}

    def _open_palace(self) -> bool:
        """The core opens its storage on first use, and two first uses at once make it fail one."""
        try:
            return (
                self._mirror is not None
                and not self._core.failed_its_integrity_check()
                and self._core.with_collection(lambda _: True)
            )
        except Failure:
            return False

    def _warm_up(self, has_palace: bool) -> None:
        Pieces.of(Needle("warm up", near=False), chunk_chars=800)  # fills a table of characters
        # Only once the embedder answers, since the core holds its lock while it waits for that.
        has_embedder = self._embedder.start("warm up")(60) is not None
        if has_embedder and has_palace:  # a search would leave half a palace in an empty directory
            self._core.search_once()

    def _index_state(self) -> tools.IndexState:
        if Feature.SEARCH not in self._features or not isinstance(self._mirror, ChromaMirror):
            return "off"
        why_not = self._mirror.index.why_not
        return "building" if why_not is NoIndex.BUILDING else "off" if why_not else "ready"

    def _faults(self) -> list[Fault]:
        with suppress(OSError):
            if shutil.disk_usage(self._core.palace).free < FULL_DISK_BYTES:
                return [Fault.DISK_FULL]
        return []


def _core_has(part: str) -> bool:
    if missing := missing_name(NEEDS[part]):
        log.warning("mempalace-gateway: this core lacks %s. Left out: %s", missing, part)
    return missing is None


def _has_known_tables(chroma: ChromaStore) -> bool:
    try:
        known = chroma.has_known_tables()
    except Failure:
        return True  # damaged or locked, which each read will say
    if not known:
        log.warning("mempalace-gateway: Chroma's tables have changed. Left out: the search index")
    return known
