import numpy as np
import pytest

from polysieve.experiments.peers.backdoor_defences import METHODS
from polysieve.experiments.peers.defences import defend
from polysieve.simulation.backdoors import make_backdoor


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("data", ["counts", "embeddings"])
def test_each_peer_at_its_best_removes_forged_groups(data, method):
    case = make_backdoor(data, "gradient", 0.06, np.random.default_rng(0), rows=800)
    best = {"sever": {"excess": 3}, "activation_clustering": {"clusters": 5}}
    told = {"eta": 0.06, "method": method} | best.get(method, {})
    weights = [
        defend("backdoor_defences", case.X, case.y, case.X_ref, on_activations=hidden, **told)
        for hidden in (False, True)
    ]
    assert min(weight[~case.poison].mean() for weight in weights) > 0.75
    assert min(weight[case.poison].mean() for weight in weights) < 0.1
