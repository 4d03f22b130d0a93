"""`--here`: the wings in which the core files the project that a folder belongs to."""

import re
import sys
from itertools import takewhile
from pathlib import Path

import yaml

from app.models.errors import SetupError
from app.rules.access import hook_name, plain_name

PROJECT_FILES = ("mempalace.yaml", "mempalace.yml", "mempal.yaml", "mempal.yml")
WORKSTATIONS = {"darwin": "mac_workstation", "win32": "windows_workstation"}

_WORKTREE_FOLDER = re.compile(r"/(?:\.claude/|\.)worktrees/.*")
_WORKTREE_LINK = re.compile(r"gitdir: (.+)/\.git/worktrees/")


def project_wings(folder: Path) -> list[str]:
    """Always returns a name, because a query without one would read the whole palace."""
    project = _project(Path(_WORKTREE_FOLDER.sub("", folder.resolve().as_posix()) or "/"))
    if project == Path.home().resolve():
        return [WORKSTATIONS.get(sys.platform, "linux_workstation")]
    # The core pools a nameless folder with other projects' sessions. No wing is called "/".
    named = hook_name(project.name) or "/"
    # Its miner follows the project's file, while its hooks go by the folder's name.
    mined = _configured_wing(project) or named
    return [mined] if plain_name(mined) == plain_name(named) else [mined, named]


def _project(folder: Path) -> Path:
    """Finds the nearest checkout. One at the home directory holds dotfiles, and does not count."""
    home = Path.home().resolve()
    for above in takewhile(lambda one: one != home, (folder, *folder.parents)):
        git = above / ".git"
        if git.is_file() and (link := _WORKTREE_LINK.match(git.read_text("utf-8", "replace"))):
            return (above / link[1]).resolve()
        if any((above / name).exists() for name in (".git", *PROJECT_FILES)):
            return above
    return folder


def _configured_wing(project: Path) -> str:
    if not (name := next((name for name in PROJECT_FILES if (project / name).is_file()), None)):
        return ""
    try:
        config = yaml.safe_load((project / name).read_bytes())
    except (OSError, ValueError, RecursionError, yaml.YAMLError):
        raise SetupError(f"Cannot read the project's {name} as YAML. Correct it.") from None
    wing = config.get("wing") if isinstance(config, dict) else None
    # In a query, a leading - means every other wing.
    return re.sub(r"\A[-\s]+", "", str(wing)) if isinstance(wing, str | int) else ""
