"""Three palaces that differ only in what is hidden, and the hubs and gateways that serve them.

`first` and `second` differ in their hidden wings. `third` is `second` with more drawers that have
no wing. It is apart because a list of wings hides those, and GATEWAY_PRIVATE_WINGS does not.
"""

import hashlib
import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock
from starlette.testclient import TestClient

from app.factory import create_app
from app.hub.client import Endpoint
from app.settings import Settings
from tests.privacy import seed
from tests.privacy.callers import Caller
from tests.support.processes import TOKEN, Hub
from tests.support.seed_cache import NEWEST_CORE, SEEDS, python_with
from tests.support.tokens import DEVICE_SECRET

NAMES = ("first", "second", "third")


class Palaces:
    """Behind one kind of hub. Hubs and gateways start when they are first needed."""

    def __init__(self, kind, folder):
        self.is_extended = kind == "extended"
        self.running = ExitStack()
        self._version = NEWEST_CORE if self.is_extended else kind
        self._seeded, self._folder = _seeded(self._version), folder
        self._hubs, self._gateways = {}, {}
        self.ids = json.loads((self._seeded / "ids.json").read_text())

    def hub(self, name="first"):
        if name not in self._hubs:
            home = _copy(self._seeded / name, self._folder / name)
            hub = Hub(home, extended=self.is_extended, python=python_with(self._version))
            self._hubs[name] = self.running.enter_context(hub)
        return self._hubs[name]

    def start_all(self):
        with ThreadPoolExecutor() as pool:
            list(pool.map(self.hub, NAMES))

    def caller(self, name="first", *, token_wings=None, header_wings=None, **settings):
        """Callers with the same palace and settings share a gateway, which runs in this process."""
        key = (name, *sorted(settings.items()))
        if key not in self._gateways:
            endpoint = Endpoint(self.hub(name).url)
            settings |= {"token": TOKEN, "device_token_secret": DEVICE_SECRET, "timezone": "UTC"}
            settings["query_timeout_s"] = "120"  # an answer that is short of time may differ
            variables = {f"GATEWAY_{setting.upper()}": value for setting, value in settings.items()}
            app = create_app(Settings.parse(variables), lambda: endpoint)
            client = TestClient(app, base_url="http://localhost")
            self._gateways[key] = self.running.enter_context(client)
        return Caller(self._gateways[key], token_wings, header_wings)


def _seeded(version):
    """The folder of the palaces that this core wrote. It is made once for each text of seed.py."""
    python = python_with(version)
    recipe = hashlib.sha256(Path(seed.__file__).read_bytes()).hexdigest()[:12]
    folder = SEEDS / f"wings-{version}-{recipe}"
    SEEDS.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "ids.json").exists():
            shutil.rmtree(folder, ignore_errors=True)  # left by an interrupted run
            (folder / "ids.json").write_text(json.dumps(_fill(folder, python)))
    return folder


def _fill(folder, python):
    def hub_on_copy(original, name):
        return Hub(_copy(folder / original, folder / name), python=python)

    ids = {"visible": seed.add_visible(Hub(folder / "visible", python=python))}
    for number, name in enumerate(NAMES[:2], 1):
        ids[name] = seed.add_hidden(hub_on_copy("visible", name), ids["visible"], number)
    seed.add_drawers_with_no_wing(hub_on_copy("second", "third"))
    return ids


def _copy(original, home):
    shutil.copytree(original / "palace", home / "palace")
    shutil.copy(original / "tunnels.json", home)
    return home
