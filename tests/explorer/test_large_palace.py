"""Many wings, many facts and a long drawer."""

from hashlib import sha256

import pytest
from playwright.sync_api import expect

from tests.explorer import palace


def test_two_thousand_wings(tab):
    page = tab.open("browse")
    expect(page.locator(".heading")).to_contain_text("in 2,008 wings")
    assert page.locator(".wings li").count() == 60
    page.get_by_label("Find a wing").fill("Plot 1999")
    tab.follow("plot-1999")
    assert tab.texts(".card .stored") == ["Plot 1999."]
    tab.press("Show more (1,995 left)")
    assert page.locator(".tunnels .place").count() == 8


@pytest.mark.thorough
def test_an_entity_with_ten_thousand_facts(tab):
    page = tab.open("entity", name="rota")
    expect(page.locator(".callout")).to_contain_text("the first 500 facts")
    tab.press("Show more (32 left)")
    assert page.locator(".outgoing .node").count() == 16
    tab.press("Show all")
    assert page.locator(".fact").count() == palace.ROTA_FACTS
    assert tab.texts(".foot") == ["10,000 facts"] and tab.texts(".callout") == []
    assert tab.texts(".fact .badge")[-1] == "Not yet"
    assert "2020" in tab.texts(".axis span")  # the year 2999 has not squeezed the axis


@pytest.mark.thorough
def test_a_drawer_of_five_megabytes(tab):
    page = tab.open("search", q=palace.HUGE_NEEDLE, match="exact")
    tab.follow(palace.HUGE_NEEDLE)
    expect(page.locator(".whole mark")).to_be_in_viewport()
    tab.follow("Go to the start")
    assert palace.HUGE_NOTE[:20_000] == tab.texts(".whole")[0]
    tab.press("Read on")
    tab.press("Show the rest")
    (shown,) = tab.texts(".whole")
    assert sha256(shown.encode()).digest() == sha256(palace.HUGE_NOTE.encode()).digest()
