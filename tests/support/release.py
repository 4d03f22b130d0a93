"""The released gateway and its extended hub, run from the repository's history."""

import shutil
import subprocess
import sys

from filelock import FileLock

from tests.support.checks import program, skip_unless_in_ci
from tests.support.commands import checked
from tests.support.processes import CACHE, ROOT, Gateway, Hub, clean_environment

RELEASE = "c493158"
# With the release on PYTHONPATH, this is its `mempalace-gateway` command.
LAUNCHER = [sys.executable, "-P", "-m", "app"]


def released_environment():
    """The variables that make `app` mean the release's package."""
    folder, archive = CACHE / f"release-{RELEASE}", CACHE / f"release-{RELEASE}.tar"
    CACHE.mkdir(exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / "ready").exists():
            command = [program("git"), "archive", f"--output={archive}", RELEASE, "app"]
            if subprocess.run(command, cwd=ROOT, capture_output=True).returncode:
                skip_unless_in_ci(f"commit {RELEASE} is missing: run `git fetch --unshallow`")
            shutil.unpack_archive(archive, folder, filter="data")
            archive.unlink()
            (folder / "ready").touch()
    return {"PYTHONPATH": str(folder)}


def run_in_release(folder, *arguments, **variables):
    """What Python prints when run with the release's `app` package in place of ours."""
    env = clean_environment() | variables | released_environment()
    return checked(sys.executable, "-P", *arguments, cwd=folder, env=env).stdout


def released_gateway(folder, hub, **settings):
    """Not yet started."""
    return _from_release(Gateway(folder, hub, **settings))


def released_hub(home, **options):
    """The release's `mempalace-gateway hub` for the palace in `home`, not yet started."""
    return _from_release(Hub(home, extended=True, **options))


def _from_release(server):
    server.command[:1] = LAUNCHER
    server.env |= released_environment()
    return server
