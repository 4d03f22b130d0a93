"""The first release's own code, for tests of what it makes and what it accepts."""

import sys

from tests.support.commands import checked
from tests.support.processes import ROOT, clean_environment

RELEASE = "c493158"


def run_in_release(folder, *arguments, **variables):
    """What Python prints when run with the release's `app` package in place of ours."""
    source = folder / "release"
    source.mkdir(exist_ok=True)
    checked("git", "archive", "--output", source / "app.tar", RELEASE, "app", cwd=ROOT)
    checked("tar", "-xf", "app.tar", cwd=source)
    env = clean_environment() | variables | {"PYTHONPATH": str(source)}
    return checked(sys.executable, *arguments, cwd=source, env=env).stdout
