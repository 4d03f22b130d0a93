"""Sends the notes and diary entries that the hub has not had."""

from contextlib import suppress
from dataclasses import dataclass, field

from app.join.ledger import Ledger
from app.join.outcome import OPTED_OUT, SECRET, JoinOutcome
from app.join.write_route import CallRefused, WriteRoute
from app.rules.stored import DIARY_ROOM, DrawerSummary, StoredDrawer, author_of, sha256_of
from app.withholding.policy import Withholding
from app.withholding.spreading import Reason

HASH_DIGITS = 12  # a diary entry's id ends in this many digits of its text's SHA-256
_NO_DRAWERS_YET = ("No palace found", "Chroma database missing")
_WHY_WITHHELD = {
    Reason.SECRET: SECRET,
    Reason.OPTED_OUT: OPTED_OUT,
    Reason.UNREADABLE: "Stored in a form that this MemPalace cannot decode",
}

HubDiary = dict[tuple[str | None, str], str]  # ids, by agent and hash


@dataclass
class DrawerReplay:
    hub: WriteRoute
    ledger: Ledger
    withholding: Withholding
    outcome: JoinOutcome
    device: str
    agent: str | None  # for notes that name none
    hub_ids: dict[str, str] = field(default_factory=dict)  # by local id
    refused_ids: set[str] = field(default_factory=set)
    _diaries: dict[str, HubDiary] = field(default_factory=dict)  # by wing

    def replay(self, drawer: StoredDrawer) -> None:
        if reason := self.withholding.reason_for_drawer(drawer):
            self.outcome.left[_WHY_WITHHELD[reason]].append(self._name_of(drawer))
            return
        # diary_write files only in the diary room, so an entry that was moved goes as a note.
        is_entry = drawer.room == DIARY_ROOM and drawer.label("type") == "diary_entry"
        diarist = drawer.label("agent") if is_entry else None
        key = "drawer", self.hub.url, drawer.wing, drawer.room, diarist, drawer.content
        if hub_id := self.ledger.get(key):
            self.outcome.counts["held"] += 1
        else:
            try:
                hub_id = self._send_entry(drawer, diarist) if diarist else self._send_note(drawer)
            except CallRefused as error:
                self.outcome.refused(drawer.drawer_id, error)
                self.refused_ids.add(drawer.drawer_id)
                return
            self.ledger.put(key, hub_id)
        self.hub_ids[drawer.drawer_id] = hub_id

    def _name_of(self, drawer: StoredDrawer) -> str:
        """An id begins with the wing and room, and one of those may be the secret."""
        is_telling = self.withholding.hides(f"{drawer.wing}\n{drawer.room}")
        return f"…{drawer.drawer_id[-HASH_DIGITS:]}" if is_telling else drawer.drawer_id

    def _send_note(self, note: StoredDrawer) -> str:
        with suppress(CallRefused):  # it is not there
            there = self.hub.call("get_drawer", drawer_id=note.drawer_id)
            if (there["wing"], there["content"]) == (note.wing, note.content):
                self.outcome.counts["held"] += 1
                return note.drawer_id
        reply = self.hub.write(
            "add_drawer",
            wing=note.wing,
            room=note.room,
            content=note.content,
            source_file=note.label("source_file"),
            added_by=self._writer_of(note),
        )
        self.outcome.counts["held" if reply.get("reason") == "already_exists" else "notes"] += 1
        return str(reply.get("drawer_id", note.drawer_id))

    def _writer_of(self, note: StoredDrawer) -> str:
        """The core's `mcp` stands for an unknown agent."""
        author = author_of(note.label("added_by"), note.label("agent"))
        return f"{author.agent or self.agent or 'mcp'}@{author.device or self.device}"

    def _send_entry(self, entry: StoredDrawer, diarist: str) -> str:
        """The hub stores an entry as often as it is sent, and refuses an @ in a diarist's name."""
        if entry.wing not in self._diaries:
            self._diaries[entry.wing] = self._diary_on_hub(entry.wing)
        mark = diarist.lower(), sha256_of(entry.content)[:HASH_DIGITS]
        if hub_id := self._diaries[entry.wing].get(mark):
            self.outcome.counts["held"] += 1
            return hub_id
        reply = self.hub.write(
            "diary_write",
            agent_name=diarist,
            entry=entry.content,
            topic=entry.label("topic"),
            wing=entry.wing,
        )
        self.outcome.counts["diary entries"] += 1
        return str(reply.get("entry_id", entry.drawer_id))

    def _diary_on_hub(self, wing: str) -> HubDiary:
        diary: HubDiary = {}
        offset = 0
        while page := self._diary_page(wing, offset):
            offset += len(page)
            for row in page:
                entry_id = row.parent_id or row.drawer_id  # MemPalace 3.6 lists each chunk
                diary.setdefault((row.label("agent"), entry_id[-HASH_DIGITS:]), entry_id)
        return diary

    def _diary_page(self, wing: str, offset: int) -> list[DrawerSummary]:
        try:
            page = self.hub.call(
                "list_drawers", wing=wing, room=DIARY_ROOM, limit=100, offset=offset
            )
        except CallRefused as error:
            if str(error).startswith(_NO_DRAWERS_YET):
                return []
            raise
        return list(map(DrawerSummary.model_validate, page["drawers"]))
