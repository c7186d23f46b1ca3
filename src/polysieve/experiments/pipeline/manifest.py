"""A record of what made the tables: commit, configuration, package versions and checksums."""

import hashlib
import platform
import shutil
import subprocess
from collections.abc import Iterable, Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

from polysieve import __version__
from polysieve.experiments.pipeline.locations import ROOT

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
