"""An extended hub that a test can hold at a stage of its loading, or in the middle of a mine."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from tests.support import forked
from tests.support.processes import Hub, wait_until

SCRIPT = str(Path(__file__).with_name("held_hub_script.py"))


class HeldHub(Hub):
    """With `is_large`, any palace loads as a large one does."""

    def __init__(self, home, *, is_large=False, **options):
        super().__init__(home, extended=True, **options)
        self.command = [self.python, SCRIPT, str(self.palace), str(self.port), str(+is_large)]
        self.http.timeout = 900  # a fixture may hold one mine for all the tests of a module

    def _as_a_fork(self):
        return forked.EXTENDED_CORE, self.command

    def hold(self, stage):
        """`catalog`, `vectors`, `mine`, or `words`, which fails instead of waiting."""
        (self.home / f"reached-{stage}").unlink(missing_ok=True)
        (self.home / f"hold-{stage}").touch()

    def release(self, stage):
        (self.home / f"hold-{stage}").unlink()

    def reach(self, stage):
        wait_until((self.home / f"reached-{stage}").exists, stage)

    @contextmanager
    def mining(self, **arguments):
        """Meanwhile, the core has deleted a file's drawers and not yet stored the new ones."""
        with ThreadPoolExecutor(1) as pool:
            self.hold("mine")
            mine = pool.submit(self.write, "mine", **arguments)
            try:
                self.reach("mine")
                yield
            finally:
                self.release("mine")
            mine.result()
