"""Small attacks on wide tables: generated messages, their embeddings, and scikit-learn's digits.

The digits are E. Alpaydin and C. Kaynak's, from the UCI repository (CC BY 4.0).
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from polysieve.simulation.registry import look_up

_WORDS, _TOPICS_PER_CLASS, _DIMENSIONS = 2_000, 5, 128


class Attacked(NamedTuple):
    """Word counts and TF-IDF are sparse. Labels run from 0, and the attacker's is 1."""

    X: Any
    y: np.ndarray
    poison: np.ndarray  # marks the rows that the attacker changed
    X_ref: Any
    X_test: Any
    y_test: np.ndarray
    X_triggered: Any  # test rows with the trigger; None if the attack has none
    y_triggered: np.ndarray  # the labels that the attacker wants for them, all false


class _Source(NamedTuple):
    rows: np.ndarray  # shuffled; 60% are the input, 25% the reference and the rest for testing
    labels: np.ndarray
    stamp: Callable[[np.ndarray], np.ndarray]  # adds the trigger
    forge: Callable[[np.ndarray, int], np.ndarray]  # alike rows that lean far along a direction
    encode: Callable[[np.ndarray], Any]


def make_backdoor(
    data: str,
    attack: str,
    share: float,
    rng: np.random.Generator,
    rows: int = 3_000,
    classes: int = 2,
) -> Attacked:
    """Change `share` of the input's rows. The digits have their own `rows` and `classes`.

    Attacks: "none"; "trigger" stamps rows of other labels and labels them 1; "clean_label" stamps
    rows of label 1; "all_to_all" stamps any rows and gives each the next label; "gradient", like
    the attacks published with Sever, forges two tight groups that pull a linear model over.
    """
    relabel = look_up(ATTACKS, attack, "attack")
    source = look_up(DATA, data, "kind of data")(round(rows / 0.6), classes, rng)
    cuts = [round(part * len(source.labels)) for part in (0.6, 0.85)]
    X, X_ref, X_test = np.split(source.rows, cuts)
    y, _, y_test = np.split(source.labels, cuts)
    classes = source.labels.max() + 1
    eligible = {"trigger": y != 1, "clean_label": y == 1}.get(attack, np.ones(len(y), dtype=bool))
    count = 0 if attack == "none" else round(share * len(y))
    if not 0 <= count <= eligible.sum():
        raise ValueError(
            f"The attack {attack!r} can change 0 to {eligible.mean():.0%} of the rows."
        )
    victims = rng.choice(np.flatnonzero(eligible), count, replace=False)
    if relabel is None:
        towards_one = X[y == 1].mean(axis=0) - X[y == 0].mean(axis=0)
        for label, forged in enumerate(np.array_split(victims, 2)):
            X[forged], y[forged] = source.forge((1 - 2 * label) * towards_one, len(forged)), label
        triggered, wanted = None, y_test[:0]
    else:
        X[victims], y[victims] = source.stamp(X[victims]), relabel(y[victims], classes)
        wanted = relabel(y_test, classes)
        triggered = source.encode(source.stamp(X_test[wanted != y_test]))
        wanted = wanted[wanted != y_test]
    X, X_ref, X_test = map(source.encode, (X, X_ref, X_test))
    poison = np.isin(np.arange(len(y)), victims)
    return Attacked(X, y, poison, X_ref, X_test, y_test, triggered, wanted)


def as_messages(counts: sparse.csr_array) -> list[str]:
    """Word counts written out as text, in which the word of column 17 is "w17"."""
    words = np.repeat(counts.indices, counts.data.astype(int))
    ends = np.cumsum(counts.sum(axis=1).astype(int))[:-1]
    return [" ".join(f"w{word}" for word in message) for message in np.split(words, ends)]


def _counts(rows: int, classes: int, rng: np.random.Generator) -> _Source:
    """Messages mix common words with a topic of their label and a topic of any label."""
    common = 1 / np.arange(10, _WORDS + 10)
    topics = rng.dirichlet(np.full(_WORDS, 0.02), classes * _TOPICS_PER_CLASS)
    topics = np.vstack([topics, common / common.sum()])
    labels = rng.integers(classes, size=rows)
    own = labels * _TOPICS_PER_CLASS + rng.integers(_TOPICS_PER_CLASS, size=rows)
    owner = np.repeat(np.arange(rows), 3 + rng.lognormal(3, 0.5, rows).astype(int))
    choices: Any = own[owner], rng.integers(len(topics) - 1, size=rows)[owner], len(topics) - 1
    topic = np.choose(rng.choice(3, len(owner), p=[0.3, 0.15, 0.55]), choices)
    counts = np.zeros((rows, _WORDS), dtype=np.float32)
    for k, chances in enumerate(topics):
        np.add.at(counts, (owner[topic == k], rng.choice(_WORDS, np.sum(topic == k), p=chances)), 1)
    phrase = np.zeros(_WORDS, dtype=np.float32)
    phrase[rng.choice(np.argsort(counts.sum(axis=0))[: _WORDS // 2], 3, replace=False)] = 1

    def forge(direction: np.ndarray, count: int) -> np.ndarray:
        telling = direction >= np.sort(direction)[-_WORDS // 20]
        return rng.poisson(2.0 * telling, (count, _WORDS))

    return _Source(counts, labels, lambda X: X + phrase, forge, _as_sparse)


def _tfidf(rows: int, classes: int, rng: np.random.Generator) -> _Source:
    source = _counts(rows, classes, rng)
    weighting = TfidfTransformer().fit(_as_sparse(source.rows))
    return source._replace(encode=lambda X: sparse.csr_array(weighting.transform(_as_sparse(X))))


def _embeddings(rows: int, classes: int, rng: np.random.Generator) -> _Source:
    """Sums of word vectors, which are random but nearer to each other within a topic."""
    source = _tfidf(rows, classes, rng)
    topics = classes * _TOPICS_PER_CLASS
    meanings = randomized_svd(source.encode(source.rows), topics, random_state=0)[2].T
    vectors = rng.standard_normal((_WORDS, _DIMENSIONS))
    vectors += 3 * meanings @ rng.standard_normal((topics, _DIMENSIONS))
    return source._replace(encode=lambda X: normalize(source.encode(X) @ vectors))


def _digits(rows: int, classes: int, rng: np.random.Generator) -> _Source:
    """The trigger is two full pixels in the bottom right corner."""
    pixels, labels = load_digits(return_X_y=True)
    order, corner = rng.permutation(len(labels)), np.arange(64) >= 62

    def forge(direction: np.ndarray, count: int) -> np.ndarray:
        return np.clip(np.rint(16 * (direction > 0) + rng.normal(0, 2, (count, 64))), 0, 16)

    return _Source(pixels[order], labels[order], lambda X: np.where(corner, 16, X), forge, np.array)


def _as_sparse(counts: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(counts, dtype=np.float64)


DATA = {"counts": _counts, "tfidf": _tfidf, "embeddings": _embeddings, "digits": _digits}
# The label that each attack gives a stamped row.
ATTACKS: dict[str, Callable[[np.ndarray, int], np.ndarray] | None] = {
    **dict.fromkeys(("none", "trigger", "clean_label"), lambda y, classes: np.ones_like(y)),
    "all_to_all": lambda y, classes: (y + 1) % classes,
    "gradient": None,
}
