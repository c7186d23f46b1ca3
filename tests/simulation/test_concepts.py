import itertools
import pickle

import numpy as np
import pytest
from scipy.optimize import linprog

from polysieve.simulation.concepts import CONCEPTS, draw_concept
from polysieve.simulation.marginals import sample_marginal
from polysieve.simulation.noise import NOISES, draw_noise

CUBE = np.array(list(itertools.product([-1.0, 1.0], repeat=8)))


def draw(name, marginal="gaussian", dimension=8, seed=0, **params):
    rng = np.random.default_rng(seed)
    pilot = sample_marginal(marginal, 3000, dimension, rng)
    return draw_concept(name, pilot, rng, **params), sample_marginal(marginal, 4000, dimension, rng)


@pytest.mark.parametrize("marginal", ["gaussian", "cube", "correlated"])
@pytest.mark.parametrize("name", CONCEPTS)
def test_balanced_on_fresh_rows_and_picklable(name, marginal):
    concept, X = draw(name, marginal)
    y = concept(X)
    assert set(y) == {-1, 1}
    assert abs(y.mean()) < 0.36
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(concept))(X[::7]), y[::7])


@pytest.mark.parametrize("name", CONCEPTS)
def test_members_vary_with_the_seed(name):
    assert len({draw(name, "cube", seed=seed)[0](CUBE).tobytes() for seed in range(3)}) > 1


@pytest.mark.parametrize("name", ["majority", "tribes", "monotone_dnf"])
def test_monotone(name):
    table = draw(name, "cube")[0](CUBE).reshape((2,) * 8)
    assert all((np.diff(table, axis=axis) >= 0).all() for axis in range(8))


@pytest.mark.parametrize("name", ["halfspace", "intersection", "ball", "ellipsoid", "polytope"])
def test_convex(name):
    concept, X = draw(name, dimension=3)
    inside = X[concept(X) > 0]
    assert (concept(0.3 * inside[1:] + 0.7 * inside[:-1]) > 0).all()


def separable(X, y, degree):
    terms = itertools.combinations_with_replacement(range(X.shape[1] + 1), degree)
    padded = np.column_stack([X, np.ones(len(X))])
    A = np.column_stack([padded[:, term].prod(axis=1) for term in terms])
    return linprog(0 * A[0], -y[:, None] * A, -np.ones(len(y)), bounds=(None, None)).success


@pytest.mark.parametrize("degree", [2, 3])
def test_threshold_function_has_exactly_its_degree(degree):
    concept, X = draw("ptf", dimension=3, degree=degree)
    assert separable(X[:300], concept(X[:300]), degree)
    assert not separable(X[:300], concept(X[:300]), degree - 1)


@pytest.mark.parametrize(("depth", "size"), [(2, 6), (3, 12), (4, 20), (3, 40), (2, 20)])
def test_circuit_has_its_depth_and_size(depth, size):
    (layers,) = draw("circuit", "cube", 12, depth=depth, size=size)[0].score.args
    assert (len(layers), sum(map(len, layers))) == (depth, size)


@pytest.mark.parametrize("rate", [0, 0.15])
@pytest.mark.parametrize(("name", "marginal"), [("ptf", "gaussian"), ("tribes", "cube")])
@pytest.mark.parametrize("kind", NOISES)
def test_noise_rate_holds_on_fresh_rows(kind, name, marginal, rate):
    concept, pilot = draw(name, marginal)
    rng = np.random.default_rng(1)
    noise = pickle.loads(pickle.dumps(draw_noise(kind, rate, concept, pilot, rng)))
    X = sample_marginal(marginal, 10_000, 8, rng)
    assert np.mean(noise.labels(X, rng) != concept(X)) == pytest.approx(rate, rel=0.15)


def test_boundary_noise_flips_the_smallest_margins():
    concept, X = draw("halfspace")
    rng = np.random.default_rng(0)
    flipped = draw_noise("boundary", 0.1, concept, X, rng).labels(X, rng) != concept(X)
    margin = np.abs(concept.score(X))
    assert margin[flipped].max() <= margin[~flipped].min()


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("parity", {}, "halfspace"),
        ("intersection", {"k": 0}, "at least 1"),
        ("tribes", {"width": 9}, "dimension"),
        ("tribes", {"width": 8}, "balanced"),
        ("circuit", {"size": 2}, "size"),
    ],
)
def test_bad_requests(name, params, message):
    with pytest.raises(ValueError, match=message):
        draw_concept(name, CUBE, np.random.default_rng(0), **params)
