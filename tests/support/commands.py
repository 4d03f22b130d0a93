"""Running `mempalace-gateway` as a user would."""

import subprocess

from tests.support.processes import COMMAND, clean_environment


def run(folder, *arguments, env=None, **variables):
    return subprocess.run(
        [COMMAND, *map(str, arguments)],
        env=(env or clean_environment()) | {name: str(value) for name, value in variables.items()},
        cwd=folder,
        capture_output=True,
        text=True,
        timeout=120,
    )


def assert_refused(done, *namings):
    assert done.returncode == 1, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    for naming in namings:
        assert naming in done.stderr
