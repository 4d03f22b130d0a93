import json
import subprocess

import httpx
import pytest

from app.modes.catalog import MODES
from tests.support.checks import program
from tests.support.processes import (
    COMMAND,
    Process,
    clean_environment,
    free_port,
    make_home,
    wait_until,
)


def demo(folder, command=COMMAND):
    make_home(folder / "cache" / "mempalace-gateway" / "demo")  # spares the download
    (folder / "home").mkdir(exist_ok=True)
    users_own = {
        "HOME": str(folder / "home"),
        "XDG_CACHE_HOME": str(folder / "cache"),
        "XDG_CONFIG_HOME": str(folder / "home" / "config"),
        "MEMPALACE_PALACE_PATH": str(folder / "home" / "palace"),
        "GATEWAY_HUB_URL": "not even a URL",
    }
    port = free_port()
    return Process(
        [command, "demo", "--port", port],
        port,
        folder / f"{port}.log",
        clean_environment() | users_own,
    )


def answers_to_printed_commands(running):
    wait_until(lambda: "Ctrl-C" in running.output(), "the welcome")
    script = [
        line for line in running.output().splitlines() if line.startswith(("TOKEN=", "curl "))
    ]
    program("curl")
    done = subprocess.run(
        ["sh", "-ec", "; echo; ".join(script)], env=running.env, capture_output=True, check=True
    )
    return {
        answer["mode"]: answer["results"]
        for answer in map(json.loads, done.stdout.strip().splitlines())
    }


@pytest.mark.thorough
def test_every_printed_command_has_results_and_the_users_home_is_untouched(tmp_path):
    with demo(tmp_path) as first:
        results = answers_to_printed_commands(first)
        explorer = f"{first.url}/ui/"
        assert explorer in first.output() and httpx.get(explorer, trust_env=False).is_success
    assert results.keys() == MODES.keys() and all(results.values())
    assert results["verbatim"][0]["source"]["line_start"] == 1
    assert {fact["state"] for fact in results["entity"]} == {"current", "past"}
    assert any(fact["evidence"] for fact in results["entity"])
    assert list((tmp_path / "home").iterdir()) == []

    with demo(tmp_path) as second:
        assert answers_to_printed_commands(second)["diary"] == results["diary"]
    assert "Building" in first.output() and "Building" not in second.output()
