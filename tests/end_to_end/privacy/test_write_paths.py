"""A private wing is private however the core filed its drawers."""

import pytest

from tests.end_to_end.privacy.seed import PRIVATE_PROJECTS
from tests.end_to_end.privacy.write_paths import HIDDEN_WORD
from tests.support.checks import slow, thorough
from tests.support.seed_cache import NEWEST_CORE, OLDEST_CORE

WAYS = [
    *("by_mine", "by_pool", "by_sweep", "by_relative_sweep", "by_sweep_alone"),
    *("by_precompact_hook", "by_stop_hook", "by_diary", "by_checkpoint"),
]
# The kind of hub, and the core that wrote the palace. The hooks of older ones pool all transcripts.
HUBS = [
    ("extended", NEWEST_CORE),
    ("extended", OLDEST_CORE),
    slow(NEWEST_CORE, NEWEST_CORE),
    (OLDEST_CORE, OLDEST_CORE),
    *(thorough(kind, core) for core in ("3.9.0", "3.10.0") for kind in ("extended", core)),
]


def drawers_of(caller):
    return [
        drawer
        for page in caller.pages("drawers", {"limit": 100}, most=99)
        for drawer in page["results"]
    ]


def ways_among(drawers):
    return {way for way in WAYS for drawer in drawers if f"{way} {HIDDEN_WORD}" in drawer["text"]}


@pytest.mark.parametrize(("kind", "core"), HUBS)
def test_no_way_of_filing_gets_past_a_private_wing(palaces_behind, kind, core):
    palaces = palaces_behind(kind, core)
    private = [drawer for drawer in drawers_of(palaces.caller()) if ways_among([drawer])]
    assert ways_among(private) == set(WAYS)
    for token_wings in (None, "work-*"):
        caller = palaces.caller(private_wings=palaces.private_projects, token_wings=token_wings)
        assert ways_among(drawers_of(caller)) == set()
        assert ways_among(caller.ask("semantic", query=HIDDEN_WORD, limit=3)["results"]) == set()
        refs = [drawer["ref"] for drawer in private]
        for at in range(0, len(refs), 20):
            assert caller.post("recall", ref=refs[at : at + 20]).status_code == 404


@pytest.mark.parametrize("core", [NEWEST_CORE, OLDEST_CORE])
def test_a_token_for_the_private_projects_reads_them(palaces_behind, core):
    wings = f"{PRIVATE_PROJECTS},sessions,wing_api"
    owner = palaces_behind("extended", core).caller(
        private_wings=PRIVATE_PROJECTS, token_wings=wings
    )
    assert ways_among(drawers_of(owner)) == set(WAYS) - {"by_sweep_alone"}


@pytest.mark.parametrize("token_wings", [None, "work-docs"])
def test_swept_messages_go_with_their_transcripts_wing(palaces, token_wings):
    caller = palaces.caller(private_wings=palaces.private_projects, token_wings=token_wings)
    swept = [drawer["text"] for drawer in drawers_of(caller) if drawer["source"]["wing"] is None]
    assert len(swept) == (4 if palaces.is_extended else 0)  # a stock hub cannot tell their wing
    assert all("work_sweep" in text for text in swept)
    assert ("unknown" in caller.wings()) == palaces.is_extended


def test_the_setting_shows_only_drawers_whose_file_has_no_wing(palaces):
    settings = {"private_wings": palaces.private_projects, "wingless_drawers": "show"}
    shown = ways_among(drawers_of(palaces.caller(**settings)))
    assert shown == ({"by_sweep_alone"} if palaces.is_extended else set())
    assert ways_among(drawers_of(palaces.caller(**settings, token_wings="work-*"))) == set()
