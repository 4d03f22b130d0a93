"""Writes recorded/ by running the release: `python -m tests.release.record`."""

import json
import tempfile
from pathlib import Path

from tests.release.surface import RECORDED, SETTINGS, surface
from tests.support.commands import checked
from tests.support.release import LAUNCHER, released_gateway, released_hub
from tests.support.seed_cache import NEWEST_CORE, copy_seeded_palace

DEVBOX = {"MEMPALACE_GATEWAY_URL": "https://memory.example.com", "MEMPALACE_DEVICE": "laptop"}


def record(folder):
    ids = copy_seeded_palace(NEWEST_CORE, folder)
    with released_hub(folder) as hub, released_gateway(folder, hub, **SETTINGS) as gateway:
        offered = surface(gateway, ids)
        (drawer,) = gateway.ask("recall", ref=ids["redis"])["results"]

    def run_released(*arguments):
        env = gateway.env | DEVBOX | {"MEMPALACE_GATEWAY_TOKEN": "not written to the file"}
        return checked(*LAUNCHER, *arguments, env=env, cwd=folder).stdout.strip()

    token = run_released("token", "device", "laptop", "--agent", "pi", "--days", "3650")
    made = {"ref": drawer["ref"], "device_token": token}
    for name, contents in (("surface", offered), ("made", made)):
        (RECORDED / f"{name}.json").write_text(json.dumps(contents, indent=1) + "\n")
    for harness in ("opencode", "pi"):
        (config := RECORDED / f"{harness}.json").unlink(missing_ok=True)
        run_released("connect", harness, "--write", "--config", config)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        record(Path(temporary))
