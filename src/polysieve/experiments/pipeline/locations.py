"""Where the workflow's own files lie: at the top of a checkout, or inside the installed package."""

from pathlib import Path

from polysieve.simulation.datasets import DATASETS

_PACKAGE = Path(__file__).resolve().parents[2]
_PACKAGED = _PACKAGE / "packaged"
ROOT = _PACKAGED if _PACKAGED.is_dir() else _PACKAGE.parents[1]


def dataset_path(name: str) -> Path:
    path = ROOT / "resources" / DATASETS[name]
    # A relative path lets a checkout be moved without rerunning anything.
    return path.relative_to(ROOT) if Path.cwd() == ROOT else path
