"""Reasons not to start a hub. Each would split a person's memory in two."""

import hashlib
import os
import shlex
import sqlite3
from contextlib import closing
from pathlib import Path

GRAPH_FILE = "knowledge_graph.sqlite3"


def objection(palace: Path) -> str | None:
    if not palace.is_dir():
        return (
            f"{palace} is not a directory. Check --palace. For a new, empty palace, make the "
            "directory first."
        )
    return wrong_user(palace) or stranded_graph(palace) or _claim(palace)


def wrong_user(palace: Path) -> str | None:
    """The core keeps its writer lock under HOME, so another HOME would allow two writers."""
    if os.name != "posix":
        return None
    import pwd

    owner = palace.stat().st_uid
    if owner != os.geteuid():
        return (
            f"The palace belongs to user {owner}, and this is user {os.geteuid()}. Start the hub "
            "as the palace's owner, with that user's HOME."
        )
    homes = [Path(user.pw_dir) for user in pwd.getpwall() if user.pw_uid == owner]
    if not homes or homes[0].resolve() == Path.home().resolve():
        return None
    key = hashlib.sha256(os.path.normcase(palace.resolve()).encode()).hexdigest()
    state = homes[0] / ".mempalace"
    if (state / "server" / key[:24]).exists() or any(state.glob(f"locks/mine_palace_{key[:16]}*")):
        return (
            f"This palace has been used with HOME={homes[0]}, where its writer lock is, but HOME "
            f"is {Path.home()} here. Set HOME to {homes[0]}."
        )
    return None


def stranded_graph(palace: Path) -> str | None:
    """A server started without --palace keeps its facts under HOME, where no hub looks."""
    at_home = Path.home() / ".mempalace" / GRAPH_FILE
    if _has_facts(palace / GRAPH_FILE) or not _has_facts(at_home):
        return None
    old, new = (shlex.quote(f"{path}") for path in (at_home, palace / GRAPH_FILE))
    return (
        f"This palace's knowledge graph is empty, while {at_home} has facts that a hub would not "
        "see. If they belong to this palace, stop every MemPalace process and move the file, with "
        f"any -wal and -shm beside it: mv {old} {new}. If not, move it to the palace they do "
        "belong to."
    )


def _claim(palace: Path) -> str | None:
    """Locks the directory until this process ends. Unlike the core's lock, it ignores HOME."""
    if os.name != "posix":
        return None
    import fcntl

    try:
        fcntl.flock(os.open(palace, os.O_RDONLY), fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return (
            "This palace already has a hub, from `mempalace-gateway hub` or `serve`. Use that "
            "one, with its HOME or GATEWAY_HUB_URL, or stop it first."
        )
    except OSError:
        pass  # NFS cannot lock a directory; the core's own lock still applies
    return None


def _has_facts(graph: Path) -> bool:
    try:
        with closing(sqlite3.connect(f"{graph.resolve().as_uri()}?mode=ro", uri=True)) as reader:
            return reader.execute("SELECT 1 FROM triples LIMIT 1").fetchone() is not None
    except sqlite3.OperationalError:  # no such file, or no such table
        return False
