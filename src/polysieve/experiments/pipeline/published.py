"""Recording what made a run, publishing it, and holding a later one against it."""

import hashlib
import platform
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from polysieve import __version__
from polysieve.experiments.pipeline.locations import ROOT
from polysieve.experiments.tables.runs import read_frame

FOLDER = "published"
PACKAGES = ("cleanlab", "cvxpy", "mpmath", "numpy", "pandas", "scikit-learn", "scipy", "snakemake")


def manifest(results: Path, files: Iterable[str], config: Mapping[str, Any]) -> dict[str, Any]:
    # The first of each name is the one that an import finds.
    installed = {d.name.lower(): d.version for d in reversed(list(metadata.distributions()))}
    return {
        "polysieve": __version__,
        "commit": _commit(),
        "python": platform.python_version(),
        "packages": {name: installed.get(name) for name in PACKAGES},
        "sha256": {
            path.relative_to(results).as_posix(): hashlib.sha256(path.read_bytes()).hexdigest()
            for path in sorted(map(Path, files))
        },
        "config": config,
    }


def _commit() -> str | None:
    """The checkout's commit, ending in -dirty if files differ from it. A wheel has none."""
    if not ((ROOT / ".git").exists() and shutil.which("git")):
        return None
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    return subprocess.run(describe, cwd=ROOT, capture_output=True, text=True).stdout.strip() or None


def publish(results: Path, files: Iterable[str]) -> None:
    """Replace the published folder with these files, once all of them are copied."""
    draft, target = results / f".partial.{FOLDER}", results / FOLDER
    shutil.rmtree(draft, ignore_errors=True)
    for file in files:
        copy = draft / Path(file).relative_to(results)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    shutil.rmtree(target, ignore_errors=True)
    draft.rename(target)


def compare(results: Path, tables: Iterable[str], tolerance: float) -> list[str]:
    """A line on each table. Raises if any is not as published, naming what differs."""
    lines, failed = [], False
    for table in map(Path, tables):
        published = results / FOLDER / table.relative_to(results)
        if problem := _difference(table, published, tolerance):
            lines.append(f"{table.stem}: {problem}")
            failed = True
        elif table.read_bytes() == published.read_bytes():
            lines.append(f"{table.stem}: identical")
        else:
            lines.append(f"{table.stem}: the same within tolerance")
    if failed:
        raise ValueError("\n".join(["This run differs from the published one.", *lines]))
    return lines


def _difference(table: Path, published: Path, tolerance: float) -> str:
    if not published.is_file():
        return f"{published} does not exist"
    new, old = read_frame(str(table)), read_frame(str(published))
    if list(new) != list(old) or len(new) != len(old):
        return "other rows or columns; the configuration or the code has changed"
    for name in new:
        if pd.api.types.is_numeric_dtype(new[name]) and pd.api.types.is_numeric_dtype(old[name]):
            same = np.isclose(new[name], old[name], tolerance, tolerance, equal_nan=True)
        else:
            same = (new[name].fillna("") == old[name].fillna("")).to_numpy()
        if not same.all():
            row = int(same.argmin())
            return f"{name} in row {row + 1} is {new[name][row]}, and was {old[name][row]}"
    return ""
