"""Work in a fresh process, with today's code or with release 0.1's."""

import compileall
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
SOURCE = ROOT / "src"
_RELEASE_COMMIT = "e981b74"


class Cost(NamedTuple):
    """`seconds` is CPU time. `facts` are what a job says of its result."""

    seconds: float
    elapsed: float
    gigabytes: float
    facts: Any


def thread_settings(threads: int) -> dict[str, str]:
    libraries = ("OMP", "OPENBLAS", "MKL", "RAYON")
    return {f"{library}_NUM_THREADS": str(threads) for library in libraries}


def command(folder: Path, arguments: str, source: Path = SOURCE, threads: int = 1) -> Cost:
    """`polysieve ARGUMENTS`, from start to exit."""
    return _module(folder, ["polysieve", *arguments.split()], source, threads)


def job(name: str, *arguments: int, source: Path = SOURCE, threads: int = 1) -> Cost:
    """A function of `jobs`. Making its input counts towards the memory, but not the time."""
    whole = _module(ROOT, ["benchmarks.jobs", name, *map(str, arguments)], source, threads)
    seconds, elapsed, facts = json.loads(whole.facts)
    return Cost(seconds, elapsed, whole.gigabytes, facts)


@contextmanager
def release() -> Iterator[Path | None]:
    """Release 0.1's source, if this is a git clone that has it."""
    with TemporaryDirectory() as folder:
        unpack = f"git archive {_RELEASE_COMMIT} src | tar -xC '{folder}'"
        subprocess.run(unpack, shell=True, cwd=ROOT, capture_output=True)
        source = Path(folder, "src")
        if not source.exists():
            print(f"Release 0.1 is left out: git has no commit {_RELEASE_COMMIT} here.\n")
        yield source if source.exists() else None


def _module(folder: Path, arguments: list[str], source: Path, threads: int) -> Cost:
    # An installed package has its bytecode, so neither version is charged for compiling.
    compileall.compile_dir(source, quiet=1)
    settings = thread_settings(threads) | {"PYTHONPATH": f"{source}{os.pathsep}{ROOT}"}
    done = subprocess.run(
        [sys.executable, "-m", "benchmarks.measure", sys.executable, "-m", *arguments],
        cwd=folder,
        env=os.environ | settings,
        capture_output=True,
        text=True,
    )
    if done.returncode:
        raise RuntimeError(f"{' '.join(arguments)} failed:\n{done.stdout}\n{done.stderr}")
    return Cost(*json.loads(done.stdout))
