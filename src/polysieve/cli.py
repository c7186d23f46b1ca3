"""The `polysieve` command. Heavy libraries load only once a command needs them."""

import io
import sys
import traceback
from collections.abc import Sequence

from polysieve.commands import actions
from polysieve.commands.interpreter import tuned_interpreter
from polysieve.commands.parser import build_parser
from polysieve.commands.terminal import printable, show, tidy_on_termination
from polysieve.tabular.call_stack import with_room

ERROR = 2
BUG = 3
INTERRUPTED = 130


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command and return its exit code: 1 is always a verdict, never a failure."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # users' labels, on any terminal
    try:
        return _run(arguments)
    except ValueError as error:
        return _fail(str(error))
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        return _fail(f"{place}{error.strerror or error}. Check the path, permissions and space.")
    except MemoryError:
        return _fail("out of memory. Use fewer rows or columns, or a lower --degree.")
    except KeyboardInterrupt:
        print("polysieve: interrupted", file=sys.stderr)
        return INTERRUPTED
    except Exception:
        traceback.print_exc()
        print("polysieve: this is a fault in polysieve. Please report it.", file=sys.stderr)
        return BUG


def _run(arguments: list[str]) -> int:
    try:
        if arguments[:1] == ["tables"]:
            return actions.tables(arguments[1:])
        parsed = build_parser().parse_args(arguments or ["--help"])
    except SystemExit as stop:  # argparse has printed help or a usage error
        show()
        return int(stop.code or 0)
    with tidy_on_termination(), tuned_interpreter():
        return with_room(lambda: getattr(actions, parsed.command)(parsed))


def _fail(message: str) -> int:
    print("polysieve: error:", printable(" ".join(message.splitlines())), file=sys.stderr)
    return ERROR
