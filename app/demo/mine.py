"""Mines the demo's files with the core's own `mine` command: `mine.py PALACE SOURCES`.

This is a program of its own, so that the core runs under the demo's home directory. It mines every
folder in one process, because loading the core and its model takes longer than a small mine does.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mempalace import cli, embedding


def mine_all(palace: str, sources: Path) -> None:
    def mine(folder: str, mode: str, wing: str, agent: str) -> None:
        options = ["--mode", mode, "--wing", wing, "--agent", agent]
        sys.argv = ["mempalace", "--palace", palace, "mine", str(sources / folder), *options]
        cli.main()

    with _unpadded():
        mine("journal", "projects", "journal", "sam@laptop")
    mine("project", "projects", "billing", "claude@laptop")
    mine("conversations", "convos", "billing", "claude@devbox-1")


@contextmanager
def _unpadded() -> Iterator[None]:
    """The model pads every text to 256 tokens, so that it can embed several at once. A file of one
    drawer gets the same vector without that, several times as quickly."""
    tokenizer = embedding.get_embedding_function().tokenizer
    padding = tokenizer.padding
    tokenizer.no_padding()
    yield
    tokenizer.enable_padding(**padding)


if __name__ == "__main__":
    mine_all(sys.argv[1], Path(sys.argv[2]))
