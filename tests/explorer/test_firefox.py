"""Each screen's main path in Firefox. The other tests use Chromium."""

from tests.explorer.firefox import ENTER, firefox
from tests.explorer.palace import REDIS_NOTE
from tests.support.processes import TOKEN


def test_every_screens_main_path(served, tmp_path):
    with firefox(tmp_path) as browser:
        browser.load(f"{served.url}/ui/")
        browser.type("#token", TOKEN + ENTER)
        browser.wait_for(".glance", "Hub is ready")

        browser.type("#q", "why did we drop redis" + ENTER)
        browser.wait_for("mark", "dropped")
        browser.click(".card .stored")
        browser.wait_for(".whole", REDIS_NOTE)
        browser.click("button[value=around]")
        browser.wait_for(".thread", "Background jobs go through Redis")
        browser.send("back")
        browser.wait_for(".card", REDIS_NOTE)

        browser.click("[href='#/browse']")
        browser.click(".wings [href$=journal]")
        browser.wait_for(".card", "four sourdough loaves")

        browser.click("[href='#/trends']")
        browser.type("#q", "migraine" + ENTER)
        browser.wait_for(".chart h2", "migraine")
        assert browser.run("return document.querySelector('.bars i').offsetHeight") > 20
        browser.click(".bars [data-period='2026-03']")
        browser.wait_for(".opened .card", "Mar 14, 2026")
        browser.wait_for(".themes", "Typical of")

        browser.click("[href='#/diary']")
        browser.click("#writer-pi")
        browser.wait_for("h1", "The diary of pi")
        browser.wait_for(".card", "Removed the old alerts")

        browser.click("[href='#/facts']")
        browser.type("#name", "billing")
        browser.wait_for(".entities a:only-child", "billing-api")
        browser.click(".entities a")
        browser.wait_for(".graph:has(.arrows > path)", "Postgres")
        browser.click(".fact.past summary")
        browser.wait_for(".evidence", "Background jobs go through Redis")

        browser.click(".glance")
        browser.wait_for(".size", "Last write")
        browser.wait_for(".panels", "Every kind of read works")
        assert browser.run("return window.errors") == []
