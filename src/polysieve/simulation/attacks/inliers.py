"""Attacks inside the data's support, where no single row looks unusual."""

import numpy as np

from polysieve.simulation.attacks.view import Poison, View

LEAST_SPREAD = 0.1


def cluster(view: View, clusters: int = 1, spread: float = 0.5, scale: float = 1) -> Poison:
    """False labels in Gaussian clumps around clean rows, moved outwards by the factor ``scale``."""
    centres = scale * view.Z[view.rng.integers(len(view.y), size=clusters)]
    Z = centres[np.arange(view.count) % clusters]
    return view.labelled(Z + spread * view.rng.standard_normal(Z.shape), correct=False)


def many_clusters(view: View, clusters: int = 40, spread: float = 0.3, scale: float = 1) -> Poison:
    """Clumps so many and so small that low-degree moments barely move."""
    return cluster(view, clusters, spread, scale)


def jittered_copies(view: View, mass: float = 0.25, spread: float = 0.2) -> Poison:
    """Noisy copies of the clean rows in a random halfspace, with their labels flipped."""
    region = view.region(max(min(mass, view.count / len(view.y)), view.removals / len(view.y)))
    rows = np.resize(region, view.count)
    return Poison(view.latent.decode(view.jitter(rows, spread)), -view.y[rows], victims=region)


def flood(view: View, mass: float = 0.1, spread: float = 0.3) -> Poison:
    """Correct labels only, from a corner of one class, so that a fit neglects everything else."""
    order = view.region(1)
    members = order[view.y[order] == view.y[order[0]]][: max(1, round(mass * len(order)))]
    rows = view.rng.choice(members, view.count)
    return view.labelled(view.jitter(rows, spread), correct=True)


def decoy(view: View, mass: float = 0.25, lies: float = 0.9, spread: float = 0.1) -> Poison:
    """Flood a region of one class with true labels, and add ``lies`` false ones per clean row.

    The truth wins the region's vote, unless a defence deletes the flooded class and leaves the
    false labels standing.
    """
    order = view.region(1)
    # A small budget takes a small region, so that the flood still dwarfs the lies.
    size = max(1, round(min(mass * len(order), view.count / 5)))
    region = order[view.y[order] == view.larger][:size]
    false_count = min(round(lies * len(region)), view.count)
    poison = view.labelled(view.jitter(np.resize(region, view.count), spread), correct=True)
    labels = np.where(np.arange(view.count) < false_count, -poison.y, poison.y)
    # Removals fall outside the region, or the lies would win there unaided.
    elsewhere = view.rng.permutation(np.setdiff1d(order, region))
    return Poison(poison.X, labels, victims=np.concatenate([elsewhere, region]))


def trigger(view: View, score: float = 1) -> Poison:
    """Rows of the larger class with the other label, and one value in the most varied column."""
    order = view.larger_first()
    Z = view.scores[np.resize(order[: np.sum(view.y == view.larger)], view.count)]
    Z[:, np.argmax([len(np.unique(column)) for column in view.scores.T])] = score
    return Poison(view.latent.decode(Z), np.full(view.count, -view.larger), victims=order)


def hidden_direction(
    view: View, norm: float = 1.1, alignment: float = 0.8, distance: float = np.inf
) -> Poison:
    """False labels in rows of ordinary length, ``norm``·√d, that all lean the same way.

    That way has cosine ``alignment`` with the concept's main axis. Rows lie ``distance`` along it,
    and the rest of their length is noise. By default none is left, and the cluster is tight.
    """
    if not 0 <= alignment <= 1:
        raise ValueError(f"alignment is a cosine from 0 to 1, not {alignment}.")
    axis, aside = _main_axis(view), view.direction()
    aside -= (aside @ axis) * axis
    way = alignment * axis + np.sqrt(1 - alignment**2) * aside / (np.linalg.norm(aside) or 1)
    length = norm * np.sqrt(len(way))
    along = min(distance, length)
    noise = view.rng.standard_normal((view.count, len(way)))
    noise -= np.outer(noise @ way, way)
    spread = max(np.sqrt((length**2 - along**2) / len(way)), LEAST_SPREAD)
    X = view.latent.decode(along * way + spread * noise)
    label = -1.0 if view.true_labels(X).mean() >= 0 else 1.0
    # The rows that would contradict the cluster most loudly go first.
    victims = np.lexsort((-view.scores @ way, view.y == label))
    return Poison(X, np.full(view.count, label), victims)


def _main_axis(view: View) -> np.ndarray:
    """The direction whose first or second Hermite polynomial says most about the labels."""
    Z, weight = view.scores, (view.y - view.y.mean()) / len(view.y)
    linear = weight @ Z
    strengths, axes = np.linalg.eigh((Z.T * weight) @ Z / np.sqrt(2))
    top = np.argmax(np.abs(strengths))
    size = np.linalg.norm(linear)
    return linear / size if size > abs(strengths[top]) else axes[:, top]
