import json
import re
import shlex
import shutil
import subprocess

import httpx
import pytest

from app.settings import Settings
from tests.support import seed
from tests.support.checks import program, texts
from tests.support.commands import checked
from tests.support.processes import (
    AUTH,
    COMMAND,
    ROOT,
    TOKEN,
    Hub,
    Process,
    clean_environment,
    free_port,
)
from tests.support.text import replaced
from tests.support.tokens import HUB_TOKEN, METRICS_TOKEN

UNITS = ROOT / "deploy/systemd"
INSTALLED = "/opt/mempalace-gateway/bin/mempalace-gateway"


def without_warnings(*command, **options):
    done = checked(*command, **options)
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize(
    ("name", "exposure"), [("mempalace-gateway.service", 15), ("mempalace-hub@.service", 30)]
)
def test_systemd_accepts_the_unit_and_rates_it_as_hardened(tmp_path, name, exposure):
    unit = tmp_path / name.replace("@", "@kim")
    unit.write_text((UNITS / name).read_text().replace(INSTALLED, COMMAND))
    assert without_warnings(program("systemd-analyze"), "verify", unit) == ""
    without_warnings(
        "systemd-analyze", "security", "--offline=true", f"--threshold={exposure}", unit
    )


def test_the_units_commands_and_the_example_environment_work_together(rigs, tmp_path):
    hub, _ = rigs.seeded_hub("extended", tmp_path)
    port = free_port()

    def here(path):
        changes = {
            INSTALLED: COMMAND,
            "8765": hub.port,
            "8080": port,
            "${PALACE}": hub.palace,
            "%d": tmp_path,
        }
        return replaced(path.read_text(), changes)

    hub_unit, unit = (
        here(UNITS / "mempalace-hub@.service"),
        here(UNITS / "mempalace-gateway.service"),
    )
    hub.command, command = (
        shlex.split(re.search("^ExecStart=(.*)", text, re.M)[1]) for text in (hub_unit, unit)
    )
    variables = dict(
        re.findall(
            r"^(?:Environment=)?(GATEWAY_\w+)=(.*)", unit + here(ROOT / "deploy/synlig.env"), re.M
        )
    )
    for name, token in zip(
        re.findall("^LoadCredential=(.*):", unit, re.M), (TOKEN, METRICS_TOKEN), strict=True
    ):
        (tmp_path / name).write_text(token + "\n")
    with (
        hub,
        Process(
            command, port, tmp_path / "gateway.log", clean_environment() | variables
        ) as gateway,
    ):
        headers = AUTH | {"Host": "memory.example.com"}
        answer = httpx.get(
            f"{gateway.url}/v1/verbatim?q=ERR_QX_4417", headers=headers, trust_env=False
        ).json()
    assert (texts(answer), answer["provenance"]["primary"]) == ([seed.ERROR_NOTE], "synlig")


@pytest.fixture
def services(tmp_path):
    folder = shutil.copytree(
        ROOT / "deploy", tmp_path / "deploy", ignore=shutil.ignore_patterns("secrets")
    )
    (folder / ".env").write_text("MEMORY_DOMAIN=memory.example.com\nHUB_DOMAIN=hub.example.com\n")
    for name, token in {
        "token": TOKEN,
        "metrics_token": METRICS_TOKEN,
        "hub_token": HUB_TOKEN,
    }.items():
        (tmp_path / name).write_text(token + "\n")
    config = without_warnings(program("docker-compose"), "config", "--format", "json", cwd=folder)
    return json.loads(config.replace("/run/secrets", str(tmp_path)))["services"]


def test_compose_publishes_only_the_proxy_and_its_settings_are_valid(services):
    assert [name for name, service in services.items() if "ports" in service] == ["caddy"]
    settings = Settings.parse(services["gateway"]["environment"])
    assert settings.secrets().keys() == {
        secret["source"] for secret in services["gateway"]["secrets"]
    }
    caddy = services["caddy"]
    config = ROOT / "caddy" / caddy["command"][3].removeprefix("/etc/caddy/")
    adapted = subprocess.run(
        [program("caddy"), "adapt", "--config", config, "--adapter", "caddyfile"],
        env=caddy["environment"],
        capture_output=True,
        text=True,
        check=True,
    )
    assert re.findall(r'"dial":"(.*?)"', adapted.stdout) == ["gateway:8080", "hub:8765"]


def test_composes_hub_command_starts_a_hub_that_wants_its_token(services, tmp_path):
    hub = Hub(tmp_path / "data")
    *shell, script = services["hub"]["entrypoint"]
    changes = {
        "$$": "$",
        "mempalace-gateway": COMMAND,
        "/data/palace": hub.palace,
        "8765": hub.port,
        "0.0.0.0": "127.0.0.1",
    }
    hub.command = [*shell, replaced(script, changes)]
    with hub:
        assert hub.http.post("/mcp", json={}).status_code == 401
        hub.http.headers["Authorization"] = f"Bearer {HUB_TOKEN}"
        assert "gateway_find" in [tool["name"] for tool in hub.request("tools/list")["tools"]]
