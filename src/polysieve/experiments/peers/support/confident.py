"""The cleanlab package, run on a model's out-of-fold probabilities."""

from typing import Any

import numpy as np

FOLDS = 5


def confident_learning(model: Any, features: np.ndarray, y: np.ndarray, seed: int) -> np.ndarray:
    from cleanlab.filter import find_label_issues
    from sklearn.model_selection import StratifiedKFold, cross_val_predict

    labels = (y > 0).astype(int)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed)
    probability = cross_val_predict(model, features, labels, cv=folds, method="predict_proba")
    return 1.0 - find_label_issues(labels, probability, n_jobs=1)
