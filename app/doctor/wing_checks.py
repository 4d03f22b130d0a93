"""Shows which of the palace's wings are private, and which a token opens."""

from collections.abc import Iterable

from app.doctor.answers import RowsByWing, count_rows
from app.doctor.asking import asking
from app.doctor.report import Report
from app.models.errors import GatewayError, SetupError
from app.render import visible
from app.rules.access import POOLED_WINGS, Access, WingList, covers, describe_misspelt, hides
from app.rules.stored import NO_NAME
from app.serve import running_hub
from app.settings import HUB_FIELDS, Settings


def examine_privacy(
    settings: Settings, rows: RowsByWing, is_extended: bool, report: Report
) -> None:
    private = settings.private_wings
    for entry in private:
        if covered := [wing for wing in _named(rows) if hides((entry,), wing)]:
            report.ok("private", f"{entry} covers {_listed(covered)}")
    for sentence in describe_misspelt(private, _named(rows)):
        report.warn("private", sentence)
    if private and (pooled := [wing for wing in POOLED_WINGS if wing in rows]):
        served = (
            "only transcripts of a known project that is not private" if is_extended else "none"
        )
        report.ok("private", f"{_listed(pooled)} may hold any project. Served from there: {served}")
    if private and settings.unsourced_facts == "show" and not is_extended:
        report.warn(
            "private",
            "This hub gives no fact's source, so GATEWAY_UNSOURCED_FACTS=show serves the facts of "
            "private wings to everyone.",
        )
    _examine_wingless(settings, rows.get(NO_NAME, 0), is_extended, report)


def _examine_wingless(settings: Settings, count: int, is_extended: bool, report: Report) -> None:
    is_shown = settings.wingless_drawers == "show"
    if is_shown and not (settings.private_wings and is_extended):
        lack = (
            "on a hub without the extension" if settings.private_wings else "with no private wing"
        )
        report.warn("settings", f"GATEWAY_WINGLESS_DRAWERS=show has no effect {lack}.")
    if not count:
        return
    if not is_extended:
        fate = "This hub cannot tell where they belong, so no caller with limits is served them."
    else:
        who = "the shared token" if is_shown and settings.private_wings else "no limited caller"
        fate = f"Each goes with its file's wing. If the file has none, {who} is served it."
    report.warn("wingless", f"Drawers with no wing, as `mempalace sweep` files: {count:,}. {fate}")


def wings_opened(token_wings: WingList | None) -> str:
    """Tells whoever makes a device token which of the palace's wings it reads."""
    try:
        settings = Settings.load(*HUB_FIELDS, "private_wings", "withhold_secrets")
    except SetupError as error:
        return visible(f"The wings that it opens cannot be listed. {error}", keep="\n")
    unknown = "No hub answered, so the wings that it opens cannot be listed."
    try:
        if (locate := running_hub(settings)) is None:
            return unknown
        with asking(settings, locate) as ask:
            wings = _named(count_rows(ask))
    except (GatewayError, SetupError):
        return unknown
    access = Access(token_wings, private_wings=settings.private_wings).among(wings)
    opened = [
        f"{wing} (private)" if hides(access.private_wings, wing) else wing
        for wing in filter(access.sees, wings)
    ]
    sentences = [f"It opens {len(opened)} of the {len(wings)} wings: {_listed(opened)}."]
    if closed := [w for w in wings if covers(token_wings or (), w) and not access.sees(w)]:
        sentences.append(f"Its * does not reach these private ones: {_listed(closed)}.")
    if idle := [e for e in token_wings or () if not any(covers((e,), wing) for wing in wings)]:
        sentences.append(f"No wing matches {_listed(idle)} yet.")
    return visible(" ".join(sentences))


def _named(rows: RowsByWing) -> list[str]:
    return [wing for wing in rows if wing != NO_NAME]


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names) or "none"
