"""Standard output and signals, as other commands treat them."""

import os
import re
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """So that no cell of a user's file can steer the terminal."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def show(*lines: str) -> None:
    """A reader that leaves early, such as `head`, changes neither the results nor the exit code."""
    try:
        print("".join(f"{printable(line)}\n" for line in lines), end="", flush=True)
    except OSError as error:
        # Python would try again as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if not isinstance(error, BrokenPipeError):
            raise OSError(error.errno, error.strerror, "standard output") from error


@contextmanager
def tidy_on_termination() -> Iterator[None]:
    """Let a request to stop unwind the stack, which removes unfinished files, and then obey it."""
    received: list[int] = []

    def unwind(number: int, _: object) -> NoReturn:
        received.append(number)
        raise SystemExit(128 + number)

    numbers = [
        number
        for number in signal.Signals
        if number.name in ("SIGTERM", "SIGHUP") and signal.getsignal(number) == signal.SIG_DFL
        if threading.current_thread() is threading.main_thread()
    ]
    for number in numbers:
        signal.signal(number, unwind)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)
        if received:
            signal.raise_signal(received[0])
