"""``polysieve tables``: run the packaged workflow in the current folder."""

import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

from polysieve.experiments.pipeline.locations import ROOT

_SHIPPED = ("config/", "profiles/")


def run_workflow(arguments: list[str]) -> int:
    """Pass the arguments on to Snakemake, and return its exit code."""
    if find_spec("snakemake") is None:
        raise ValueError(
            "The tables need Snakemake, which is not installed. Install this package again with "
            'its workflow extra, as in: pip install ".[workflow]"'
        )
    snakemake = [sys.executable, "-m", "snakemake", "--snakefile", str(ROOT / "Snakefile")]
    return subprocess.call([*snakemake, *map(_locate, arguments)])


def _locate(argument: str) -> str:
    """Find ``config/full.yaml`` or ``profiles/slurm`` in the package, unless the user has one."""
    shipped = argument.startswith(_SHIPPED) and (ROOT / argument).exists()
    return str(ROOT / argument) if shipped and not Path(argument).exists() else argument
