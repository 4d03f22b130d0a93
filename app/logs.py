"""One JSON object a line, on standard error."""

import logging
import sys

import structlog


class _Relay(logging.Handler):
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
    # Libraries quote what they were sent, so none of them gets to log.
    logging.getLogger().addHandler(logging.NullHandler())
    logging.getLogger("uvicorn").addHandler(_Relay(logging.WARNING))
