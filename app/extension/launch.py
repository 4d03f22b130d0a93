"""Starts the official core, with the extension in its process."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from app.extension.core.server import NEEDS, CoreServer, Dispatch, missing_name


def launch(palace: Path, host: str, port: int, *, tuned: bool, index_memory_mb: int) -> None:
    core = CoreServer(palace, host, port)

    def prepare() -> Callable[[Any, Dispatch], Any]:
        # Imported late: the core must be the first to load its own modules.
        from app.extension.assembly import Extension
        from app.extension.core.tuning import tune

        extension = Extension(core, tuned=tuned and tune(), index_memory_mb=index_memory_mb)
        extension.start()
        return extension.toolbox.answer

    if missing := missing_name(NEEDS["tools"]):
        print(f"mempalace-gateway: this core lacks {missing}. Left out: all", file=sys.stderr)
    else:
        core.extend(prepare)
    core.run()
