"""Each screen, used as a person would."""

import re

import pytest
from playwright.sync_api import expect

from tests.explorer import palace
from tests.explorer.palace import REDIS_NOTE, REDIS_REF
from tests.explorer.tab import PHONE, Tab

EVERY_SCREEN = [
    ("search", {"q": "redis", "wing": "billing"}),
    ("drawer", {"ref": REDIS_REF, "read": "all"}),
    ("drawer", {"ref": "drawer_html"}),
    ("browse", {}),
    ("browse", {"wing": "billing"}),
    ("browse", {"wing": palace.HTML_WING}),
    ("diary", {}),
    ("facts", {}),
    ("entity", {"name": "billing-api", "depth": 3}),
    ("status", {}),
]


def test_search_by_meaning_then_by_text_then_back(tab):
    page = tab.open("search")
    page.keyboard.type("why did we drop redis\n")
    first = page.locator(".card").first
    expect(first.locator("mark")).to_have_text(["dropped", "Redis"])
    expect(first).to_contain_text("pi@laptop")

    page.get_by_role("searchbox").fill("err_qx_4471")
    page.get_by_label("Exact text").check()
    expect(page.get_by_text("Nothing matches")).to_be_visible()
    tab.follow("forgive case and typos")
    assert tab.texts("mark")[0].startswith("ERR_QX_44")

    page.go_back()
    page.go_back()
    expect(first.locator(".stored")).to_have_text(REDIS_NOTE)
    expect(page.get_by_role("searchbox")).to_have_value("why did we drop redis")
    expect(page.get_by_label("By meaning")).to_be_checked()


def test_filters_narrow_and_can_be_removed_one_by_one(tab):
    page = tab.open("search")
    tab.press("Filters")
    page.get_by_label("Wing", exact=True).fill("billing")
    page.get_by_label("Agent").fill("Claude")
    page.get_by_label("Before").fill("2026-03-10")
    page.get_by_label("Since").fill("2026-03-09")
    page.get_by_label("Dates mean").select_option("When written")
    tab.press("Apply")
    found = tab.texts(".card")
    assert len(found) == 4 and all("choosing-a-queue.jsonl" in card for card in found)

    tab.follow("When written")
    expect(page.get_by_text("No drawer fits these filters")).to_be_visible()
    assert "clock=" not in page.url and "by_agent=Claude" in page.url


def test_a_date_that_no_picker_can_show_outlasts_a_new_search(tab):
    page = tab.open("search", q="Bulletin", match="exact", since="7d")
    page.get_by_role("searchbox").fill("Plot 7.")
    tab.press("Search")
    assert "q=Plot" in page.url and "since=7d" in page.url and tab.texts(".card") == []


def test_a_notice_is_in_plain_sight(tab):
    page = tab.open("search", q="redis", wing="biling")
    expect(page.locator(".callout")).to_contain_text("Nearest: 'billing'")
    expect(page.locator(".callout")).to_be_in_viewport()


def test_what_a_stock_hub_cannot_do_is_said_where_it_matters(browser, stock):
    with Tab(browser, stock.gateway.url, **PHONE) as tab:
        page = tab.open("search", q="dropped Redis", match="exact")
        expect(page.locator(".callout")).to_contain_text("This answer may be incomplete.")
        expect(page.locator(".callout")).to_be_in_viewport()
        tab.follow("dropped Redis")
        page.reload()
        tab.settled()
        assert tab.properties()["Cited by"] == "This hub cannot tell"
        tab.open("entity", name="svc")
        page.locator(".fact").first.click()
        expect(page.locator(".evidence")).to_contain_text("This hub cannot give evidence")
        tab.open("status")
        assert tab.properties()["Extension"] == "Not running" and tab.properties()["verbatim"]


def test_a_drawer_with_its_origin_its_neighbours_and_its_ref(tab):
    page = tab.open("drawer", ref=REDIS_REF)
    shown = tab.properties()
    assert (shown["Written by"], shown["On device"]) == ("pi", "laptop")
    assert (shown["File"], shown["Cited by"]) == ("job-queue.md", "1 current fact")
    assert tab.texts(".callout") == [] and tab.calls("source") == []
    page.get_by_role("button", name="Copy ref").click()
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == REDIS_REF

    tab.press("Read around it")
    page.reload()
    expect(page.locator(".thread > li")).to_have_count(3)
    expect(page.locator(".thread [aria-current]")).to_contain_text(REDIS_NOTE)
    tab.follow("Part 1")
    expect(page.locator(".callout")).to_contain_text("1 fact that cites it has ended")


def test_a_conversation_has_its_own_date_and_reads_in_order(tab):
    tab.open("search", q="Go with the second one", match="exact")
    tab.follow("Go with the second one")
    assert tab.texts(".whole mark") == ["Go with the second one"]
    assert tab.properties()["Written"].startswith("9 Mar 2026")
    tab.press("Read it all")
    parts = tab.texts(".thread .stored")
    assert len(parts) == 4 and "three options" in parts[0] and "second one" in parts[2]


def test_a_withheld_neighbour_leaves_a_gap(tab):
    page = tab.open("drawer", ref="drawer_minutes_0", read="all")
    assert tab.texts(".thread :is(.stored, .gap)") == ["Opening.", "1 part not shown", "Closing."]
    expect(page.locator(".callout")).to_contain_text(re.compile("withheld", re.IGNORECASE))


def test_a_ref_opens_however_it_is_given(tab):
    page = tab.open("search")
    tab.paste(f" `{REDIS_REF}`.\n")
    expect(page.locator(".whole")).to_have_text(REDIS_NOTE)
    tab.open("diary")
    tab.paste(REDIS_REF)
    expect(page.locator(".whole")).to_have_text(REDIS_NOTE)
    tab.open("search")
    page.keyboard.type(REDIS_REF.rpartition("/")[2] + "\n")
    expect(page.locator(".whole")).to_have_text(REDIS_NOTE)


def test_what_is_not_there_says_so(tab):
    for status in (403, 404, 422):
        tab.expect_refusal(status)
    for screen, parameters, heading in [
        ("drawer", {"ref": "drawer_gone"}, "There is no such drawer"),
        ("drawer", {"ref": "drawer_minutes_1"}, "This drawer is withheld"),
        ("drawer", {}, "No drawer is named"),
        ("browse", {"wing": "nowhere"}, "There is no such wing"),
        ("diary", {"agent": "nobody"}, "No diary entries"),
        ("entity", {"name": "nothing"}, "No facts about it"),
        ("entity", {"name": "Redis", "as_of": "now"}, "No fact about it holds now"),
        ("search", {"q": "x", "since": "03/04/2026"}, "That cannot be asked"),
        ("constructor", {}, "There is no such page"),
    ]:
        page = tab.open(screen, **parameters)
        expect(page.get_by_role("heading", name=heading)).to_be_visible()


def test_browse_from_the_plan_through_a_tunnel(tab):
    page = tab.open("browse")
    archive, billing = (page.locator(".plan-wing").nth(at).bounding_box() for at in (0, 1))
    counts = [int(count) for count in tab.texts(".wings a > span")[:2]]
    areas = [box["width"] * box["height"] for box in (archive, billing)]
    assert areas[0] / areas[1] == pytest.approx(counts[0] / counts[1], rel=0.1)

    page.locator(".plan-room").get_by_text("design").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("billing/design")
    expect(page.locator(".card").first).to_contain_text("invoicing.md")
    expect(page.locator(".tunnels")).to_contain_text("Both read the plans table")
    tab.follow("Pricing pages are built statically")
    expect(page.get_by_role("heading", level=1)).to_have_text("website/decisions")
    expect(page.locator(".whole")).to_contain_text("Pricing pages")


def test_diaries_newest_first(tab):
    page = tab.open("diary")
    page.get_by_role("link", name="pi", exact=True).click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The diary of pi")
    expect(page.locator(".card h3")).to_have_text(["handoff", "queue migration"])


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


def test_html_in_texts_and_names_stays_text(tab):
    def assert_only_text():
        assert page.locator("main :is(img, script, b:not(.axis b), .stored h1)").count() == 0

    page = tab.open("search", q="[flamingo]", match="exact")
    assert tab.texts("mark") == ["[flamingo]"]  # after two characters of two UTF-16 units each
    assert_only_text()
    tab.follow("flamingo")
    assert tab.texts(".whole") == [palace.HTML_NOTE]
    assert tab.properties()["Written by"] == palace.HTML_AGENT
    assert page.locator(".unseen").count() == 2
    assert_only_text()
    tab.follow(palace.HTML_ROOM)
    assert tab.texts("h1 a") == [palace.HTML_WING, palace.HTML_ROOM]
    assert tab.texts(".card .stored") == [palace.HTML_NOTE]
    assert_only_text()
    tab.open("browse")
    assert palace.HTML_WING in tab.texts(".plan bdi")
    assert_only_text()
    tab.open("entity", name=palace.HTML_AGENT)
    page.locator(".fact").click()
    expect(page.locator(".fact .card")).to_be_visible()
    assert tab.texts(".node bdi") == [palace.HTML_AGENT, palace.HTML_ROOM]
    assert_only_text()


def test_by_keyboard_alone_and_back_to_the_same_place(tab):
    page = tab.open("facts")
    page.keyboard.type("/Bulletin")
    page.keyboard.press("Tab")
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowRight")
    tab.settled()
    expect(page.get_by_label("Exact text")).to_be_focused()
    page.get_by_role("button", name="Show more").press("Enter")
    expect(page.locator(".card")).to_have_count(40)
    page.keyboard.type("j" * 26 + "k")
    chosen = page.locator(".card .stored").nth(24)
    expect(chosen).to_be_focused()
    text, scroll = chosen.text_content(), page.evaluate("scrollY")

    page.keyboard.press("Enter")
    expect(page.locator(".whole")).to_have_text(text)
    page.go_back()
    expect(chosen).to_be_focused()
    assert page.evaluate("scrollY") == scroll > 0
    assert len(tab.calls("verbatim")) == 2 and len(tab.calls("status")) <= 2


@pytest.mark.parametrize(("scheme", "options"), [("dark", PHONE), ("light", {})])
def test_every_screen_fits_and_follows_the_colour_scheme(browser, served, scheme, options):
    with Tab(browser, served.url, color_scheme=scheme, **options) as tab:
        for screen, parameters in EVERY_SCREEN:
            page = tab.open(screen, **parameters)
            assert page.evaluate("document.body.scrollWidth") <= page.viewport_size["width"], screen
            assert tab.texts(".failure, .empty") == [], screen
            expect(page.locator(".glance")).to_be_in_viewport(ratio=1)
        ink = page.evaluate("getComputedStyle(document.body).color")
        assert (int(re.search(r"\d+", ink)[0]) > 128) == (scheme == "dark")
