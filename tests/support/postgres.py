"""A real PostgreSQL with pgvector, on loopback, in a folder that goes when it stops."""

import os
import shutil
import subprocess
import uuid
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import psycopg

from tests.support.checks import program, skip_unless_in_ci
from tests.support.processes import free_port

NOBODY = 65534
HAS_PGVECTOR = "SELECT 1 FROM pg_available_extensions WHERE name = 'vector'"


@contextmanager
def postgres_server():
    """Gives the address of its first database."""
    binaries, port = Path(program("postgres")).parent, free_port()
    user = NOBODY if os.geteuid() == 0 else os.geteuid()  # PostgreSQL refuses to run as root
    address = f"postgresql://palace@127.0.0.1:{port}/postgres"
    with TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        shutil.chown(folder, user)

        def run(name, *arguments):
            command = [binaries / name, "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        run("initdb", "--auth=trust", "--username=palace", "-E", "UTF8", "--no-locale", "--no-sync")
        run("pg_ctl", "--wait", "--log=log", "-o", f"-h 127.0.0.1 -p {port} -k {folder}", "start")
        try:
            with psycopg.connect(address) as database:
                if not database.execute(HAS_PGVECTOR).fetchone():
                    skip_unless_in_ci("this PostgreSQL has no pgvector")
            yield address
        finally:
            run("pg_ctl", "--wait", "--mode=immediate", "stop")


def new_pgvector_palace(server):
    """The variables that put a hub's drawers in a new, empty database.

    Hubs that are given the same variables share those drawers, whatever their homes.
    """
    name = f"palace_{uuid.uuid4().hex}"
    with psycopg.connect(server, autocommit=True) as database:
        database.execute(f"CREATE DATABASE {name}")
    return {
        "MEMPALACE_BACKEND": "pgvector",
        "MEMPALACE_PGVECTOR_DSN": f"{server.removesuffix('postgres')}{name}",
        "MEMPALACE_PGVECTOR_SHARED_NAMESPACE": "shared",
    }
