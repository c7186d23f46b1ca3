"""Print the benchmarks as a Markdown table. Exits 1 if any answer disagrees with a peer's."""

import argparse
import os
import sys
from importlib import import_module

BENCHMARKS = {
    "l1": ("l1", "run"),
    "filter": ("filtering", "against_cvxpy"),
    "classifier": ("filtering", "against_cleanlab"),
    "rows": ("scale", "many_rows"),
    "features": ("scale", "many_features"),
    "commands": ("commands", "run"),
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=list(BENCHMARKS))
    parser.add_argument("--threads", type=int, default=1, help="for us and every peer (default 1)")
    arguments = parser.parse_args()
    # Set before numpy loads, and inherited by R.
    for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "RAYON_NUM_THREADS"):
        os.environ[variable] = str(arguments.threads)

    rate = import_module("benchmarks.measure").multiply_rate()
    print(f"{arguments.threads} thread(s); matrix products at {rate / 1e9:.0f} GFLOP/s\n")
    print("| Work | Our time; each peer's time over ours | Target |\n|---|---|---|")
    agree = True
    for name in arguments.only:
        module, function = BENCHMARKS[name]
        for line in getattr(import_module(f"benchmarks.{module}"), function)():
            print(line, flush=True)
            agree &= line.agrees
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
