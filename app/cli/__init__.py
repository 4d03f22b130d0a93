"""The `mempalace-gateway` command."""

import gc
import sys

from app.models.errors import SetupError


def main() -> None:
    # Importing every mode for `ask` would add a third to the time before a hub answers.
    if sys.argv[1:2] == ["hub"]:
        from app.cli.primary import commands as cli
    else:
        from app.cli.commands import cli
    gc.freeze()  # or collecting garbage at exit would take a fifth of a short command's time
    try:
        cli()
    except SetupError as error:
        from app.render import visible

        sys.exit(visible(str(error), keep="\n"))
