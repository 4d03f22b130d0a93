"""Sets up the log: one JSON object per line, on standard error."""

import logging
import sys

import structlog


class _UvicornWarnings(logging.Handler):
    """Passes on uvicorn's warnings without their arguments, which can hold a caller's text."""

    def emit(self, record: logging.LogRecord) -> None:
        structlog.get_logger().warning("server", message=str(record.msg).strip())


def configure_logging() -> None:
    structlog.configure(
        processors=[
            structlog.processors.add_log_level,
            structlog.processors.TimeStamper(fmt="iso", key="time"),
            structlog.processors.JSONRenderer(),
        ],
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    # Other libraries' messages can quote a query or a token, so they are dropped.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("uvicorn").addHandler(_UvicornWarnings(logging.WARNING))


def discard_logging() -> None:
    """For a command that prints a report. By default, structlog would write into that."""
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
