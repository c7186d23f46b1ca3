"""Progress on standard error, for work that is long enough to need it."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

SILENT_SECONDS = 3.0
_POLL_SECONDS = 0.5
_REMINDER_SECONDS = 20.0


class _Latest(logging.Handler):
    message = ""

    def emit(self, record: logging.LogRecord) -> None:
        self.message = record.getMessage()


@contextmanager
def progress(quiet: bool) -> Iterator[None]:
    """Show the library's latest log message whenever it changes, and now and then if not."""
    if quiet:
        yield
        return
    latest, finished, start = _Latest(), threading.Event(), time.monotonic()

    def watch() -> None:
        shown, shown_at, pause = "", start, SILENT_SECONDS
        while not finished.wait(pause):
            now, pause = time.monotonic(), _POLL_SECONDS
            if latest.message != shown or now - shown_at > _REMINDER_SECONDS:
                shown, shown_at = latest.message, now
                print(f"[{now - start:4.0f} s] {shown}", file=sys.stderr, flush=True)

    logger = logging.getLogger("polysieve")
    level = logger.level
    logger.setLevel(logging.INFO)
    logger.addHandler(latest)
    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
        logger.removeHandler(latest)
        logger.setLevel(level)
