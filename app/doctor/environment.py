"""Compares our Python environment with the one that the user's `mempalace` command runs in.

The core forwards `mempalace mine` to the hub. So a hub from another environment mines without the
user's optional packages, and with another version of the core.
"""

import re
import shutil
import sys
from collections.abc import Iterable
from importlib.metadata import Distribution, distributions
from pathlib import Path

from app.doctor.report import Report

# An optional requirement reads like this: striprtf>=0.0.27; extra == 'extract'
_OPTIONAL_PACKAGE = re.compile(r"""([\w.-]+).*extra == ['"](?!dev['"])""")

Packages = dict[str, Distribution]


def examine_environment(report: Report) -> None:
    ours, theirs = _by_name(distributions()), _packages_beside_command()
    if "mempalace" not in ours:
        report.ok("core", "not installed here")
    elif "mempalace" in theirs and (differences := _differences(ours, theirs)):
        report.warn(
            "core",
            f"Your `mempalace` command has {', '.join(differences)}. A hub started from here "
            f"would run MemPalace {ours['mempalace'].version} without that, and your mines go "
            "through the hub. Install the gateway into your MemPalace environment, as the README "
            "shows.",
        )
    else:
        report.ok("core", f"MemPalace {ours['mempalace'].version}")


def _packages_beside_command() -> Packages:
    """Empty unless `mempalace` is on PATH and belongs to another environment."""
    command = shutil.which("mempalace")
    if command is None or (prefix := Path(command).resolve().parent.parent) == Path(sys.prefix):
        return {}
    return _by_name(distributions(path=list(map(str, prefix.glob("lib/python*/site-packages")))))


def _differences(ours: Packages, theirs: Packages) -> list[str]:
    core = theirs["mempalace"]
    matches = map(_OPTIONAL_PACKAGE.match, core.requires or [])
    optional = {_normalised(match[1]) for match in matches if match}
    missing = sorted(name for name in optional if name in theirs and name not in ours)
    if core.version == ours["mempalace"].version:
        return missing
    return [f"MemPalace {core.version}", *missing]


def _by_name(packages: Iterable[Distribution]) -> Packages:
    return {_normalised(package.name or ""): package for package in packages}


def _normalised(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()
