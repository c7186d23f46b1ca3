import numpy as np
import pytest

from polysieve.experiments.peers.backdoor_defences import all_settings
from polysieve.simulation.backdoors import make_backdoor


@pytest.mark.parametrize("data", ["counts", "embeddings"])
def test_each_peer_at_its_best_removes_forged_groups(data):
    case = make_backdoor(data, "gradient", 0.06, np.random.default_rng(0), rows=800)
    caught = {}
    for name, _, keep in all_settings(case.X, case.y, 0.06, seed=0):
        assert keep[~case.poison].mean() > 0.75
        caught[name] = max(caught.get(name, 0), 1 - keep[case.poison].mean())
    assert len(caught) == 3 and min(caught.values()) > 0.9
