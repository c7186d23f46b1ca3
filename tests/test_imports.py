"""Imports point one way, and the package starts light."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

import polysieve

ALLOWED = {
    "polynomials": set(),
    "encoding": {"polynomials"},
    "filtering": {"polynomials", "regression"},
    "regression": {"polynomials"},
    "simulation": {"polynomials"},
    "defence": {"polynomials", "encoding", "filtering", "regression"},
    "learners": {"polynomials", "encoding", "filtering", "regression", "defence"},
    "tabular": {"polynomials", "encoding", "filtering", "regression", "defence", "learners"},
    "theory": {"polynomials", "filtering", "regression", "learners", "simulation"},
    "experiments": {
        *("polynomials", "encoding", "filtering", "defence", "learners"),
        *("simulation", "theory"),
    },
}


def imported_packages(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.ImportFrom | ast.Import):
            names = (
                [node.module] if isinstance(node, ast.ImportFrom) else [a.name for a in node.names]
            )
            yield from (name.split(".")[1] for name in names if name.startswith("polysieve."))


@pytest.mark.parametrize("package", ALLOWED)
def test_a_package_imports_only_those_below_it(package):
    files = list((Path(polysieve.__file__).parent / package).rglob("*.py"))
    assert files
    assert {name for path in files for name in imported_packages(path)} <= ALLOWED[package] | {
        package
    }


def test_the_public_names_load_no_workflow_library():
    program = "import sys; from polysieve import *; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "polysieve.learners.classifier" in loaded
    assert not {"cleanlab", "cvxpy", "mpmath", "seaborn", "snakemake"} & set(loaded)


@pytest.mark.parametrize("module", ["cleaning", "modelling", "verification"])
def test_a_command_can_read_its_files_before_scikit_learn_is_loaded(module):
    program = f"import sys, polysieve.tabular.{module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "pyarrow.csv" in loaded
    assert "sklearn" not in loaded
