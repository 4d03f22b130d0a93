"""Firefox, through geckodriver. Playwright can drive only a build of its own."""

from contextlib import contextmanager

import httpx

from tests.explorer.tab import PATIENCE_MS, TIME_ZONE
from tests.support.checks import program
from tests.support.processes import Process, clean_environment, free_port, wait_until

ENTER = "\ue007"
# Geckodriver turns most background traffic off. With no DNS, the rest cannot leave the machine.
PREFERENCES = {
    "app.update.enabled": False,
    "browser.region.network.url": "",
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
}
KEEP_ERRORS = """
    window.errors = [];
    addEventListener("error", (event) => errors.push(event.message));
    addEventListener("unhandledrejection", (event) => errors.push(String(event.reason)));
    addEventListener("securitypolicyviolation", (event) => errors.push(event.violatedDirective));
"""


class Firefox:
    def __init__(self, http):
        self._http = http

    def send(self, command, **parameters):
        response = self._http.post(command, json=parameters)
        assert response.is_success, response.text
        return response.json()["value"]

    def run(self, script, *arguments):
        return self.send("execute/sync", script=script, args=arguments)

    def load(self, url):
        self.send("url", url=url)
        self.run(KEEP_ERRORS)

    def click(self, selector):
        self.send(f"element/{self._find(selector)}/click")

    def type(self, selector, text):
        self.send(f"element/{self._find(selector)}/value", text=text)

    def wait_for(self, selector, text):
        """Until nothing is loading, and an element that the selector finds has the text."""
        script = """
            const found = Array.from(document.querySelectorAll(arguments[0]));
            const isLoading = document.querySelector("[aria-busy=true]");
            return !isLoading && found.some((each) => each.textContent.includes(arguments[1]));
        """
        wait_until(lambda: self.run(script, selector, text), f"{text!r} in {selector}")

    def _find(self, selector):
        (element,) = self.send("element", using="css selector", value=selector).values()
        return element


@contextmanager
def firefox(folder):
    port, driver = free_port(), program("geckodriver")
    env = clean_environment() | {"HOME": str(folder), "TZ": TIME_ZONE}
    options = {"args": ["-headless", "-width=1280", "-height=900"], "prefs": PREFERENCES}
    wanted = {"moz:firefoxOptions": options, "timeouts": {"implicit": PATIENCE_MS}}
    command = [driver, "--port", port, "--websocket-port", free_port()]
    with (
        Process(command, port, folder / "geckodriver.log", env) as server,
        httpx.Client(base_url=server.url, timeout=120, trust_env=False) as http,
    ):
        session = Firefox(http).send("session", capabilities={"alwaysMatch": wanted})["sessionId"]
        http.base_url = address = f"{server.url}/session/{session}"
        try:
            yield Firefox(http)
        finally:
            http.delete(address)
