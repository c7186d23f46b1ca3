"""Print the benchmarks as Markdown tables. Exits 1 if any answer is wrong."""

import argparse
import os
import re
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.processes import thread_settings
from benchmarks.table import markdown

PARTS = {
    "clean": ("commands", "against_release"),
    "commands": ("commands", "each_command"),
    "growth": ("growth", "of_features"),
    "classifier": ("classifier", "against_cleanlab"),
    "solvers": ("filtering", "solvers"),
    "large": ("filtering", "large_inputs"),
    "l1": ("l1", "against_peers"),
    "threads": ("threads", "two_against_one"),
}
PAGE = Path(__file__).parents[1] / "docs" / "performance.md"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--write", action="store_true", help=f"put the tables in {PAGE.name}")
    arguments = parser.parse_args()
    # Set before numpy loads, and inherited by R.
    os.environ.update(thread_settings(1))

    right = True
    for name in arguments.only:
        module, function = PARTS[name]
        start = time.perf_counter()
        rows = list(getattr(import_module(f"benchmarks.{module}"), function)())
        print(f"## {name} ({time.perf_counter() - start:.0f} s)\n")
        print(markdown(rows, goals=True), end="\n\n", flush=True)
        right &= all(row.right for row in rows)
        if arguments.write and rows:
            _write(name, markdown(rows))
    return 0 if right else 1


def _write(name: str, table: str) -> None:
    """Replace the table that follows the part's marker."""
    marker = f"<!-- benchmarks: {name} -->\n"
    text = PAGE.read_text(encoding="utf-8")
    text = re.sub(rf"{marker}(\|.*\n)*", lambda _: f"{marker}{table}\n", text)
    PAGE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    sys.exit(main())
