import numpy as np
import pytest

from polysieve.experiments.peers.backdoor_defences import METHODS
from polysieve.experiments.peers.defences import defend
from polysieve.experiments.pipeline.keys import grid
from polysieve.simulation.backdoors import make_backdoor


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("data", ["counts", "embeddings"])
def test_each_peer_at_its_best_removes_forged_groups(data, method):
    case = make_backdoor(data, "gradient", 0.06, np.random.default_rng(0), rows=800)
    choices = {"excess": [1, 3]} if method == "sever" else {"on_activations": [False, True]}
    choices |= {"clusters": [2, 5]} if method == "activation_clustering" else {}
    weights = [
        defend("backdoor_defences", case.X, case.y, case.X_ref, eta=0.06, method=method, **settings)
        for settings in grid(choices)
    ]
    assert min(weight[~case.poison].mean() for weight in weights) > 0.75
    assert min(weight[case.poison].mean() for weight in weights) < 0.1
