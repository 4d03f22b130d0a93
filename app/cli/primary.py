"""Commands for the machine that holds the palace.

Each imports the server only when it runs, so that `ask` starts quickly.
"""

import os
from pathlib import Path
from typing import Annotated

import typer

from app.models.errors import SetupError

commands = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

Host = Annotated[str, typer.Option(help="The address to listen on.")]
Port = Annotated[int, typer.Option(min=1, max=65535, help="The port to listen on.")]
Palace = Annotated[Path | None, typer.Option(help="The palace's directory.", show_default=False)]


@commands.command()
def serve(host: Host = "127.0.0.1", port: Port = 8080, palace: Palace = None) -> None:
    """Serve a palace. Starts a hub for it if it is named and has none."""
    from app.serve import serve
    from app.settings import Settings

    serve(Settings.load().with_palace(palace), host, port)


@commands.command()
def hub(
    palace: Annotated[Path, typer.Option(help="The palace's directory.")],
    host: Host = "127.0.0.1",
    port: Port = 8765,
    no_tuning: Annotated[
        bool, typer.Option("--no-tuning", help="Leave the core's search as it is.")
    ] = False,
    index_memory_mb: Annotated[
        int, typer.Option(min=0, help="The most that the search index may take. 0 turns it off.")
    ] = 2048,
) -> None:
    """Run the ordinary, writable MemPalace hub, with the gateway's read tools added."""
    from app.launch.command import (
        hub_command,
        require_core,
        require_no_hub,
        without_gateway_settings,
    )
    from app.launch.discovery import holds_other_things

    require_core()
    if holds_other_things(palace.expanduser()):
        raise SetupError(
            f"{palace} has files but no palace, and a hub would start a second one there. Name the "
            "directory that holds chroma.sqlite3, or an empty one for a new palace."
        )
    require_no_hub(palace.expanduser())
    command = hub_command(palace, host, port, index_memory_mb)
    if no_tuning:
        command.append("--no-tuning")
    os.execve(command[0], command, without_gateway_settings(os.environ))


@commands.command()
def demo(port: Port = 8080) -> None:
    """Build a small palace of its own, serve it, and print commands to try."""
    from app.demo.run import run_demo

    run_demo(port)
