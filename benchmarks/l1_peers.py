"""Other L1 solvers. Each returns its seconds and its coefficients, or None if it gave no fit."""

import shutil
import subprocess
import tempfile
import warnings
from functools import partial
from pathlib import Path

import cvxpy as cp
import numpy as np
from scipy.optimize import linprog
from sklearn.linear_model import QuantileRegressor
from statsmodels.regression.quantile_regression import QuantReg

from benchmarks.measure import REPEAT_SECONDS, timed

Timing = tuple[float, np.ndarray] | None
_PATIENCE_SECONDS = 300


def has_quantreg() -> bool:
    probe = ["Rscript", "-e", "library(quantreg)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(probe, capture_output=True).returncode
    )


def quantreg(method: str, A: np.ndarray, y: np.ndarray) -> Timing:
    """Timed inside R, so that neither its start nor the transfer counts."""
    with tempfile.TemporaryDirectory() as folder:
        A.T.tofile(Path(folder, "A"))
        y.tofile(Path(folder, "y"))
        script = Path(__file__).with_name("quantreg.R")
        command = map(str, ["Rscript", script, folder, *A.shape, method, REPEAT_SECONDS])
        try:
            subprocess.run(
                list(command), capture_output=True, check=True, timeout=_PATIENCE_SECONDS
            )
        except subprocess.SubprocessError:
            return None
        fit = np.fromfile(Path(folder, "fit"))
    return fit[0], fit[1:]


def highs(A: np.ndarray, y: np.ndarray) -> Timing:
    dual = partial(linprog, -y, A_eq=A.T, b_eq=np.zeros(A.shape[1]), bounds=(-1, 1))
    timings = [timed(partial(dual, method=method)) for method in ("highs-ds", "highs-ipm")]
    seconds, result = min(timings, key=lambda timing: timing[0])
    return seconds, -result.eqlin.marginals


def statsmodels(A: np.ndarray, y: np.ndarray) -> Timing:
    with warnings.catch_warnings(action="ignore"):
        return timed(lambda: QuantReg(y, A).fit(q=0.5).params)


def scikit_learn(A: np.ndarray, y: np.ndarray) -> Timing:
    model = QuantileRegressor(alpha=0, fit_intercept=False, solver="highs-ipm")
    return timed(lambda: model.fit(A, y).coef_)


def cvxpy(A: np.ndarray, y: np.ndarray) -> Timing:
    coef = cp.Variable(A.shape[1])
    seconds, _ = timed(lambda: cp.Problem(cp.Minimize(cp.norm1(y - A @ coef))).solve(cp.CLARABEL))
    return seconds, np.asarray(coef.value)


QUANTREG = {f"quantreg `{method}`": partial(quantreg, method) for method in ("fn", "pfn")}
PYTHON = {"HiGHS": highs, "statsmodels": statsmodels, "scikit-learn": scikit_learn, "cvxpy": cvxpy}
