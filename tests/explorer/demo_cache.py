"""The demo palace is built once under .cache, and copied for the tests that need it."""

import shutil

from filelock import FileLock

from app.demo.palace import build_palace
from tests.support.processes import CACHE, make_home


def copy_demo_palace(home):
    original = make_home(CACHE / "demo")
    with FileLock(f"{original}.lock"):
        build_palace(original)
        shutil.copytree(original, home, ignore=shutil.ignore_patterns(".cache"), dirs_exist_ok=True)
    return home / "palace"
