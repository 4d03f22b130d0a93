"""Points each fact at what its source is on the hub, or says why it must not go."""

from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

from app.join.drawer_replay import DrawerReplay
from app.join.local_drawers import LocalDrawers
from app.join.local_facts import LocalFact
from app.join.outcome import OPTED_OUT
from app.rules.paths import names_path
from app.rules.refs import Citation


class HubSource(NamedTuple):
    drawer_id: str | None = None
    file: str | None = None
    objection: str | None = None


@dataclass
class SourceMapping:
    local: LocalDrawers
    sent: DrawerReplay
    # By subject, predicate and the instant at which a fact ended.
    _objections: dict[tuple[str | None, ...], str] = field(default_factory=dict)

    def source_of(self, fact: LocalFact) -> HubSource:
        """Call this for a replaced fact before its successor. `kg_supersede` gives a successor no
        source, so it inherits any objection to the fact that ended when it began."""
        topic = fact.triple[:2]
        if fact.source_drawer_id or fact.source_file:
            source = self._named_by(fact)
        else:
            source = HubSource(objection=self._objections.get((*topic, fact.valid_from)))
        if source.objection and "T" in (fact.valid_to or ""):
            self._objections[*topic, fact.valid_to] = source.objection
        return source

    def _named_by(self, fact: LocalFact) -> HubSource:
        local, cited, file = self.local, fact.source_drawer_id or "", fact.source_file
        with suppress(ValueError):
            cited = Citation.parse(cited).drawer_id
        cited = local.whole_ids.get(cited, cited)
        if cited in local.opted_out_ids:
            return HubSource(objection=OPTED_OUT)
        if cited in self.sent.refused_ids:
            return HubSource(objection="Waiting for its source, which the hub refused")
        if cited in self.sent.hub_ids:
            return HubSource(self.sent.hub_ids[cited], file)
        # Any other id is kept. It may be the hub's own, and if it is not, no limited caller gets
        # the fact, which is right while its wing is unknown.
        drawer_id = fact.source_drawer_id or None
        if path := local.mined_from.get(cited):  # mined from another folder, it gets another id
            drawer_id, file = None, path
        if file and any(names_path(file, path) for path in local.opted_out_files):
            return HubSource(objection=OPTED_OUT)
        return HubSource(drawer_id, _movable(file) if file in local.transcripts else file)


def _movable(transcript: str) -> str:
    """Drops what precedes the harness's folder, such as `.claude/`, so the path also fits a copy.
    Other paths stay whole: the end of one, such as `docs/plan.md`, may fit any project."""
    return transcript[transcript.replace("\\", "/").find("/.") + 1 :]
