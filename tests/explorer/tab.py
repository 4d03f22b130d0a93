"""A browser tab on the explorer. Closing it checks what every test expects of the page."""

from urllib.parse import urlencode

from playwright.sync_api import expect

from tests.support.processes import TOKEN

PATIENCE_MS = 60_000
TIME_ZONE = "America/Los_Angeles"  # where a bare date read as UTC is the day before
PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}


class Tab:
    def __init__(self, browser, url, **options):
        self.url = url
        self.context = browser.new_context(
            locale="en-GB",
            timezone_id=TIME_ZONE,
            permissions=["clipboard-read", "clipboard-write"],
            **options,
        )
        self.page = page = self.context.new_page()
        self.requests, self.errors = [], []
        self._expected_statuses = []
        page.set_default_timeout(PATIENCE_MS)
        page.on("request", lambda request: self.requests.append(request))
        page.on("console", lambda message: self.errors.append(message.text))
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("dialog", lambda dialog: self.errors.append(f"dialog: {dialog.message}"))

    def __enter__(self):
        return self

    def __exit__(self, failure, *_):
        cookies = self.context.cookies()
        self.context.close()
        if failure:
            return
        urls = [request.url for request in self.requests]
        strays = [url for url in urls if not url.startswith(f"{self.url}/") or TOKEN in url]
        assert not strays, strays
        assert {request.method for request in self.requests} == {"GET"}
        assert cookies == []
        expected = tuple(
            f"Failed to load resource: the server responded with a status of {status}"
            for status in self._expected_statuses
        )
        errors = [error for error in self.errors if not error.startswith(expected)]
        assert not errors, errors

    def expect_refusal(self, status):
        """Chromium itself reports every 4xx answer on the console, and no page can prevent it."""
        self._expected_statuses.append(status)

    def visit(self, screen, **parameters):
        self.page.goto(f"{self.url}/ui/#/{screen}?{urlencode(parameters, True)}".removesuffix("?"))

    def sign_in(self, token=TOKEN):
        self.page.get_by_label("Token").fill(token)
        self.page.keyboard.press("Enter")

    def open(self, screen, **parameters):
        """Signs in if need be, and waits until all has loaded."""
        is_first = self.page.url == "about:blank"
        self.visit(screen, **parameters)
        if is_first:
            self.sign_in()
        return self.settled()

    def settled(self):
        expect(self.page.locator(".screen")).to_be_visible()
        expect(self.page.locator("[aria-busy=true]")).to_have_count(0)
        return self.page

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        self.settled()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()
        self.settled()

    def paste(self, text):
        self.page.evaluate("text => navigator.clipboard.writeText(text)", text)
        self.page.keyboard.press("ControlOrMeta+v")

    def search(self, text):
        self.page.get_by_role("textbox").first.fill(text)
        self.page.keyboard.press("Enter")
        self.settled()

    def focused(self):
        return self.page.evaluate("document.activeElement.textContent")

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def properties(self, within="main"):
        return dict(zip(self.texts(f"{within} dt"), self.texts(f"{within} dd"), strict=True))

    def calls(self, mode):
        return [request for request in self.requests if f"/v1/{mode}?" in request.url]
