"""The benchmark palaces: built once, and copied for each run so that no side warms the other's."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from app.demo.palace import private_environment
from benchmarks.corpus import source_files
from tests.support.processes import CACHE, ROOT, make_home

MINED_FILES = 40
MINED_FILE_BYTES = range(15_000, 40_000)


def filled(drawers):
    """A palace of real text with stand-in vectors."""

    def build(home):
        command = [sys.executable, "-m", "benchmarks.fill", home / "palace", str(drawers)]
        subprocess.run(command, env=private_environment(home), cwd=ROOT, check=True)

    return _built(f"{drawers}-drawers", build)


def mined():
    """A small palace that the core mined itself, with real vectors and closets."""

    def build(home):
        project = home / "project"
        project.mkdir(exist_ok=True)
        files = (path for path in source_files() if path.stat().st_size in MINED_FILE_BYTES)
        for number, path in zip(range(MINED_FILES), files, strict=False):
            shutil.copy(path, project / f"{number}_{path.name}")
        command = [sys.executable, "-m", "mempalace", "--palace", home / "palace", "mine", project]
        subprocess.run(command, env=private_environment(home), check=True, capture_output=True)

    return _built("mined", build)


@contextmanager
def copy_of(palace):
    """A home directory with its own copy of the palace."""
    with TemporaryDirectory(dir=CACHE) as folder:
        shutil.copytree(palace, Path(folder) / "palace")
        os.sync()  # or writing the copy out would slow the first searches, which wait for the disk
        yield Path(folder)


def _built(name, build):
    home = make_home(CACHE / "bench" / name)
    if not (home / "finished").exists():
        print(f"Building the palace {name}, once.", file=sys.stderr)
        shutil.rmtree(home / "palace", ignore_errors=True)
        build(home)
        (home / "finished").touch()
    return home / "palace"
