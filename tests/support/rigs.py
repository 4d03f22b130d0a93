"""The shared hubs and gateways, and the record of them that the closing audit reads."""

from contextlib import ExitStack
from dataclasses import dataclass

from tests.support.processes import Gateway, Hub
from tests.support.seed_cache import NEWEST_CORE, copy_seeded_palace, python_with


@dataclass
class Rig:
    """A gateway in front of a seeded palace that no test may change."""

    kind: str
    hub: Hub
    gateway: Gateway
    ids: dict
    contents_at_start: dict

    @property
    def is_extended(self):
        return self.kind == "extended"


class Rigs:
    def __init__(self, folder, **default_settings):
        self.folder = folder
        self._default_settings = default_settings
        self.started = {}
        self.gateways = []
        self.responses = []
        self.running = ExitStack()

    def __getitem__(self, kind):
        if kind not in self.started:
            # Ours runs as the real command, so that most tests meet it as users do.
            hub, ids = self.seeded_hub(kind, self.folder / kind, may_fork=kind != "extended")
            self.running.enter_context(hub)
            contents = contents_of(hub)
            gateway = self.running.enter_context(self.gateway(hub)).with_its_index()
            self.started[kind] = Rig(kind, hub, gateway, ids, contents)
        return self.started[kind]

    def seeded_hub(self, kind, home, **options):
        """A hub, not yet started, on its own copy of the seeded palace."""
        version = NEWEST_CORE if kind == "extended" else kind
        python, ids = python_with(version), copy_seeded_palace(version, home)
        return Hub(home, **({"extended": kind == "extended", "python": python} | options)), ids

    def gateway(self, hub=None, **settings):
        """A gateway, not yet started, whose log and responses the audit will read."""
        gateway = Gateway(
            self.folder, hub, hooks=[self._record], **self._default_settings | settings
        )
        self.gateways.append(gateway)
        return gateway

    def _record(self, response):
        response.read()
        self.responses.append((response.url.path, f"{response.headers.raw} {response.text}"))


def every_drawer(hub):
    """Straight from the hub, as a check on the gateway."""
    listed, total = [], 1
    while len(listed) < total:
        page = hub.call("list_drawers", limit=100, offset=len(listed))
        listed, total = listed + page["drawers"], page["total"]
    return listed


def contents_of(hub):
    entities = ("svc", "rota", "pelican", "gate", "loop")
    return {
        "drawers": every_drawer(hub),
        "facts": [hub.call("kg_query", entity=entity)["facts"] for entity in entities],
        "graph": hub.call("kg_stats"),
        "tunnels": hub.call("list_tunnels"),
    }
