"""Logging that is safe to print. Messages quote pages, whose control characters could drive a terminal."""

import logging
import re
import time

REPORT_SECONDS = 15
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def harmless(text: str) -> str:
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], text)


def get_logger(name: str) -> logging.Logger:
    """A filter applies only to the logger that has it, not to those below, so every module asks here."""
    logger = logging.getLogger(name)
    logger.addFilter(_escape)
    return logger


def _escape(record: logging.LogRecord) -> bool:
    if _CONTROL.search(message := record.getMessage()):
        record.msg, record.args = harmless(message), ()
    return True


class Pulse:
    """Says when long work has been silent for long enough to report again."""

    def __init__(self) -> None:
        self._last = time.monotonic()

    def is_due(self) -> bool:
        if is_due := time.monotonic() - self._last >= REPORT_SECONDS:
            self._last = time.monotonic()
        return is_due
