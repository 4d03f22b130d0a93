"""Real text for the benchmark palaces: the Python sources installed on this machine."""

import sysconfig
from collections.abc import Iterator
from pathlib import Path

DRAWER_CHARS = 800


def source_files() -> Iterator[Path]:
    """The standard library first, then this environment's packages, in a fixed order."""
    stdlib, packages = (Path(sysconfig.get_path(name)) for name in ("stdlib", "purelib"))
    yield from sorted(path for path in stdlib.rglob("*.py") if "site-packages" not in path.parts)
    yield from sorted(packages.rglob("*.py"))


def passages(path: Path) -> Iterator[tuple[str, int, int]]:
    """Runs of whole lines that fit a drawer, with their first and last line numbers."""
    text, first = "", 1
    lines = path.read_text(encoding="utf-8", errors="replace").replace("\0", "").splitlines(True)
    for number, line in enumerate(lines, 1):
        if len(text) + len(line) > DRAWER_CHARS:
            if len(text.strip()) > 50:
                yield text, first, number - 1
            text, first = "", number
        text += line[:DRAWER_CHARS]
    if len(text.strip()) > 50:
        yield text, first, len(lines)
