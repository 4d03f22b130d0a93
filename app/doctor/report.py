"""The doctor's findings, printed as they are made."""

from app.render import visible


class Report:
    """Prints one finding a line, and remembers whether any was a failure."""

    def __init__(self) -> None:
        self.failed = False

    def ok(self, subject: str, finding: str) -> None:
        self._line("ok", subject, finding)

    def warn(self, subject: str, finding: str) -> None:
        self._line("warn", subject, finding)

    def fail(self, subject: str, finding: object) -> None:
        self.failed = True
        self._line("FAIL", subject, str(finding))

    def _line(self, verdict: str, subject: str, finding: str) -> None:
        text = visible(finding, keep="\n").replace("\n", "\n" + " " * 17)
        print(f"{verdict:5} {subject:10} {text}", flush=True)
