"""All that the release offered is still offered, and what it made still opens."""

import json
import shutil

import pytest

from tests.lifecycle.test_doctor import failures, from_devbox
from tests.release.surface import RECORDED, SETTINGS, surface
from tests.support import seed
from tests.support.checks import texts
from tests.support.commands import run
from tests.support.processes import TOKEN
from tests.support.release import released_gateway

RELEASED = json.loads((RECORDED / "surface.json").read_text())
MADE = json.loads((RECORDED / "made.json").read_text())


@pytest.fixture(scope="module")
def today(rigs, extended):
    with rigs.gateway(extended.hub, **SETTINGS) as gateway:
        yield gateway


@pytest.fixture(scope="module")
def offered(today, extended):
    return surface(today, extended.ids)


@pytest.mark.parametrize("part", RELEASED)
def test_nothing_has_been_taken_away(offered, part):
    assert RELEASED[part]
    assert [name for name in RELEASED[part] if name not in offered[part]] == []


def test_a_ref_still_names_its_drawer(today):
    answer = today.ask("recall", ref=MADE["ref"])
    assert texts(answer) == [seed.REDIS_NOTE]
    assert answer["results"][0]["ref"] == MADE["ref"]


def test_a_device_token_still_proves_its_device_and_reads_every_wing(today):
    bearer = {"Authorization": f"Bearer {MADE['device_token']}"}
    answer = today.http.get("/v1/wings", headers=bearer).json()
    proven = {"device": "laptop", "agent": "pi", "trust": "verified"}
    assert proven.items() <= answer["provenance"].items()
    assert answer["results"] == today.ask("wings")["results"]


@pytest.mark.parametrize(("harness", "section"), [("opencode", "mcp"), ("pi", "mcpServers")])
def test_an_agents_entry_still_works_and_is_still_ours_to_update(today, tmp_path, harness, section):
    config = shutil.copy(RECORDED / f"{harness}.json", tmp_path / "config.json")

    def entry():
        return json.loads(config.read_text())[section]["mempalace-gateway"]

    headers = entry()["headers"] | {"Authorization": f"Bearer {TOKEN}"}
    provenance = today.http.get("/v1/status", headers=headers).json()["provenance"]
    assert (provenance["device"], provenance["agent"]) == ("laptop", harness)

    devbox = {"MEMPALACE_GATEWAY_URL": today.url, "MEMPALACE_GATEWAY_TOKEN": TOKEN}
    done = run(tmp_path, "connect", harness, "--write", "--config", config, **devbox)
    assert done.stdout.startswith("Updated") and entry()["url"] == f"{today.url}/mcp"


def test_todays_doctor_reads_a_released_gateway(stock, tmp_path):
    with released_gateway(tmp_path, stock.hub) as released:
        done = from_devbox(tmp_path, released.url)
    assert failures(done) == {} and "too old to limit" in done.stdout
