"""Running `mempalace-gateway` as a user would, and the programs around it."""

import subprocess
import sys

from tests.support import forked
from tests.support.processes import COMMAND, clean_environment


def run(folder, *arguments, env=None, input=None, **variables):
    return forked.run(
        forked.GATEWAY,
        [sys.executable, COMMAND, *map(str, arguments)],
        env=(env or clean_environment()) | {name: str(value) for name, value in variables.items()},
        cwd=folder,
        input=input,
        timeout=120,
    )


def checked(*command, **options):
    """Any other program, which must succeed."""
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def assert_refused(done, *namings):
    assert done.returncode == 1, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    for naming in namings:
        assert naming in done.stderr
