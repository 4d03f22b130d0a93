"""What an agent reads when it starts on a project: a bounded, repeatable snapshot."""

from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from pydantic_core import to_json

from app.hub.failures import ReplyTooLarge
from app.hub.palace import Palace
from app.hub.records import Entry
from app.models.envelope import Caveats, Drawer, NoticeCode
from app.models.errors import InvalidRequest
from app.models.provenance import MAX_NAME_CHARS, Provenance
from app.models.requests import WakeUpRequest
from app.modes.answer import SPARE_BYTES, Answer, Delivery, frame
from app.modes.names import resolve
from app.render import markdown, result_block

MAX_SECONDS = 10
# Under 1 MiB, since a reply is only known to be too large once part of it has been read.
MAX_READ_BYTES = 768 * 1024
FIRST_ROOMS = ("invariants", "decisions")
CHUNK_CHARS = 800  # the core's default
SMALLEST_BLOCK_CHARS = 120
BATCH = 12

# Room is left for the longest caller, so that everyone gets the same snapshot.
_LONGEST = "x" * MAX_NAME_CHARS
_ANY_CALLER = Provenance(
    device=_LONGEST, agent=_LONGEST, trust="verified", primary=_LONGEST, request_id=_LONGEST
)


@dataclass
class _Snapshot:
    chars_left: int
    bytes_left: int
    drawers: list[Drawer] = field(default_factory=list)
    unservable: int = 0

    def offer(self, drawer: Drawer) -> bool:
        chars, size = len(result_block(drawer)) + 2, len(to_json(drawer)) + 1
        if chars > self.chars_left or size > self.bytes_left:
            return False
        self.chars_left -= chars
        self.bytes_left -= size
        self.drawers.append(drawer)
        return True

    def might_fit(self, entry: Entry) -> bool:
        full_chunks = (entry.number("chunks") or 1) - 1
        return full_chunks * CHUNK_CHARS + SMALLEST_BLOCK_CHARS <= self.chars_left


async def wake_up(request: WakeUpRequest, palace: Palace, delivery: Delivery) -> Answer:
    palace.budget.seconds = min(palace.budget.seconds, MAX_SECONDS)
    palace.budget.bytes_left = MAX_READ_BYTES
    found = await resolve(palace, request.wing)
    most_that_fit = request.max_chars // SMALLEST_BLOCK_CHARS
    entries, total = await _survey(palace, found[0], most_that_fit) if found else ([], 0)
    snapshot = _empty_snapshot(request, palace.caveats, delivery, total)
    first = _taking_turns([entry for entry in entries if _comes_first(entry.room)])
    rest = _taking_turns([entry for entry in entries if not _comes_first(entry.room)])
    with suppress(ReplyTooLarge):  # what was not read is counted as left out
        await _fill(snapshot, first, palace, fair_share=snapshot.chars_left)
        await _fill(snapshot, rest, palace, fair_share=snapshot.chars_left // 2)
    if left_out := total - snapshot.unservable - len(snapshot.drawers):
        _note_left_out(palace.caveats, left_out)
    return Answer(snapshot.drawers)


async def _survey(palace: Palace, wings: tuple[str, ...], wanted: int) -> tuple[list[Entry], int]:
    entries: list[Entry] = []
    total = diary_entries = 0
    for wing in wings or (None,):
        if palace.budget.bytes_left < MAX_READ_BYTES / 2:
            palace.caveats.may_miss(
                NoticeCode.NOT_EXHAUSTIVE, "Not every wing could be read. Ask for fewer at a time."
            )
            break
        outline = await palace.outline(wing, FIRST_ROOMS, wanted)
        entries += outline.entries
        total += outline.total
        diary_entries += outline.diary_entries
    if diary_entries:
        palace.caveats.note(
            NoticeCode.DIARIES_LEFT_OUT,
            f"Diary entries left out: {diary_entries}. Search and the diary mode reach them.",
        )
    return entries, total


def _empty_snapshot(
    request: WakeUpRequest, caveats: Caveats, delivery: Delivery, total: int
) -> _Snapshot:
    """With the room that is left once the longest possible framing is paid for."""
    at_worst = caveats.copy()
    _note_left_out(at_worst, total)
    framing = frame("wake-up", at_worst, replace(delivery, provenance=_ANY_CALLER))
    framing_chars = len(markdown(framing)) + len("000")  # the count of results grows
    if framing_chars > request.max_chars:
        raise InvalidRequest(
            f"max_chars must be at least {framing_chars} to hold this answer's notices."
        )
    return _Snapshot(
        chars_left=request.max_chars - framing_chars,
        bytes_left=delivery.page_bytes - len(to_json(framing)) - SPARE_BYTES,
    )


async def _fill(snapshot: _Snapshot, entries: list[Entry], palace: Palace, fair_share: int) -> None:
    """Offer the entries in order, until a whole batch brings nothing. A drawer over the fair share
    waits until the others have had their turn."""
    waiting: list[Drawer] = []
    while entries := [entry for entry in entries if snapshot.might_fit(entry)]:
        ids, entries = [entry.drawer_id for entry in entries[:BATCH]], entries[BATCH:]
        found = await palace.fetch(ids)
        drawers = [stored.present(palace.zone) for stored in map(found.get, ids) if stored]
        snapshot.unservable += len(ids) - len(drawers)
        waiting += [drawer for drawer in drawers if len(drawer.text) > fair_share]
        taken = [snapshot.offer(drawer) for drawer in drawers if len(drawer.text) <= fair_share]
        if drawers and not any(taken):
            break
        if entries and palace.budget.seconds_left(share=0.8) < 0:
            break
    for drawer in waiting:
        snapshot.offer(drawer)


def _comes_first(room: str) -> bool:
    return room.lower().startswith(FIRST_ROOMS)


def _taking_turns(entries: list[Entry]) -> list[Entry]:
    """Each room's newest drawer, then each room's second newest, and so on."""
    rooms: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in sorted(entries, key=lambda entry: entry.filing, reverse=True):
        rooms[entry.wing, entry.room].append(entry)
    return [entry for entry in chain.from_iterable(zip_longest(*rooms.values())) if entry]


def _note_left_out(caveats: Caveats, count: int) -> None:
    caveats.may_miss(
        NoticeCode.TRUNCATED,
        f"{count} drawer{'s' * (count != 1)} left out to fit. Search reaches any that is not "
        "withheld.",
    )
