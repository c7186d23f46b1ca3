"""Show the library's log on standard error, for work that is long enough to need it."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SILENT_SECONDS = 3.0


class _Steps(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self.show = show

    def emit(self, record: logging.LogRecord) -> None:
        self.show(record.getMessage())


@contextmanager
def progress(quiet: bool) -> Iterator[None]:
    """A terminal gets one live line; a log file gets a line for each step of a long run."""
    if quiet:
        yield
        return
    logger = logging.getLogger("polysieve")
    with _live_line() if sys.stderr.isatty() else _log_lines() as handler:
        level = logger.level
        logger.setLevel(logging.INFO)
        logger.addHandler(handler)
        try:
            yield
        finally:
            logger.removeHandler(handler)
            logger.setLevel(level)


@contextmanager
def _live_line() -> Iterator[logging.Handler]:
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = SpinnerColumn(), TimeElapsedColumn(), TextColumn("{task.description}", markup=False)
    with Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as line:
        task = line.add_task("", total=None)
        yield _Steps(lambda step: line.update(task, description=step))


@contextmanager
def _log_lines() -> Iterator[logging.Handler]:
    handler, start = logging.StreamHandler(), time.time()
    handler.setFormatter(logging.Formatter("[%(asctime)s] %(message)s", "%X"))
    handler.addFilter(lambda record: record.created - start >= SILENT_SECONDS)
    yield handler
