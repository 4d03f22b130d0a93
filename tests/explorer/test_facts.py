"""The knowledge graph: its facts, and the picture of an entity."""

import pytest
from playwright.sync_api import expect

from tests.explorer.palace import ROTA_FACTS, SERVICE


def test_an_entity_its_bars_its_evidence_and_a_walk(tab):
    page = tab.open("facts")
    page.get_by_label("Entity", exact=True).fill("Billing-API")
    tab.press("Look up")
    assert sorted(tab.texts(".incoming .node bdi")) == ["Marta", "website"]
    assert tab.texts(".outgoing .node bdi") == ["Postgres", "Redis"]
    expect(page.locator(".arrows > path")).to_have_count(4)

    ended, current = (page.locator(".fact", has_text=name) for name in ("Redis", "in Postgres"))
    expect(ended).to_contain_text("Ended1 Jun 2025 to 9 Mar 2026")
    expect(current).to_contain_text("Currentsince 10 Mar 2026")
    before, after = (fact.locator(".bar").bounding_box() for fact in (ended, current))
    assert before["x"] + before["width"] == pytest.approx(after["x"], abs=1)
    ended.click()
    expect(ended.locator(".card")).to_contain_text("Background jobs go through Redis")

    tab.follow("2 steps")
    assert tab.texts(".outgoing li li .node bdi") == ["db-1"]
    tab.follow("Now")
    assert "Redis" not in tab.texts(".node bdi")
    tab.follow("db-1")
    assert tab.texts(".centre") == ["db-1"]
    assert tab.texts(".incoming .node bdi") == ["Postgres", "billing-api"]


def test_changes_are_labelled_and_come_latest_first(tab):
    page = tab.open("facts")
    tab.follow("Changed in 30 days")
    rows = page.locator(".fact", has_text="otter").locator(".statement").all_text_contents()
    assert [row.split()[2] for row in rows] == ["crabBegan", "eelEnded", "troutBegan"]


def test_the_name_box_suggests_as_one_types_with_true_counts(tab):
    page = tab.open("facts")
    assert tab.texts(".entities a")[0] == f"rota{ROTA_FACTS:,}"
    page.get_by_label("Entity", exact=True).press_sequentially("Delivery Service")
    expect(page.locator(".entities bdi")).to_have_text([f"{SERVICE}email", f"{SERVICE}sms"])
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".centre")).to_have_text(f"{SERVICE}email")


def test_a_part_of_a_name_or_a_slip_leads_on(tab):
    page = tab.open("entity", name="lling")
    page.locator(".entities").get_by_text("billing-api").click()
    expect(page.locator(".centre")).to_have_text("billing-api")
    tab.open("entity", name="biling-api")
    tab.press("Use billing-api")
    assert tab.texts(".centre") == ["billing-api"]


def test_the_picture_has_every_link_and_whole_names(tab):
    page = tab.open("entity", name="bus", depth=3)
    assert page.locator(".fact").count() == 6
    expect(page.locator(".arrows > path")).to_have_count(6)
    assert sorted(tab.texts(".other-link")) == [
        "bus monitors this",
        f"{SERVICE}sms uses this",
        f"this falls back to {SERVICE}email",
    ]
    is_whole = "names => names.every(name => name.scrollWidth <= name.clientWidth)"
    assert page.locator(".node > bdi").evaluate_all(is_whole)


def test_the_year_9999_is_kept_off_the_scale(tab):
    page = tab.open("entity", name="lease")
    assert all(int(tick[-4:]) < 2100 for tick in tab.texts(".axis span"))
    assert tab.texts(".off-axis") == ["9999 →"]
    barn = page.locator(".fact", has_text="barn")
    expect(barn.locator(".bar")).to_have_attribute("data-open-end", "")
    expect(barn).to_contain_text("to 31 Dec 9999")


def test_a_past_day_shows_the_facts_as_they_stood_in_one_time_zone(tab):
    page = tab.open("entity", name="lease")
    page.get_by_label("Day, in UTC").fill("2025-03-10")
    tab.press("Go to that day")
    assert tab.texts(".fact .badge") == ["Held that day"] * 2
    assert "ended" not in page.locator(".picture").text_content()
    expect(page.locator(".fact", has_text="field")).to_contain_text("10 Mar 2025, 02:00 UTC")
