"""Turn the defence's decisions into a result that explains them."""

import numpy as np

from polysieve.defence.defence import Outcome
from polysieve.defence.regions import Region
from polysieve.defence.result import FilterResult, Group, Round, Verdict
from polysieve.filtering.certificate import Certificate

# A clean file may lose this share to extreme values and still be called clean.
_NEGLIGIBLE = 0.002
_SURPLUS = {
    "extreme": "a value far outside the reference's range",
    "unfamiliar": "a value that the reference lacks",
    "copies": "one of many more copies than the reference explains",
    "density": "in a region with more rows than the reference explains",
}
_DOUBTED = {
    "copies": "a repeated row whose label does not fit the rest",
    "density": "in a crowded region, with a label that does not fit the rest",
}


def report(
    outcome: Outcome, labels: np.ndarray | None, selectivity: float, certificate: Certificate
) -> FilterResult:
    keep, m = outcome.keep, certificate.m
    rounds = [_round(region, keep, labels, selectivity, m) for region in outcome.regions]
    rounds = [cut for cut in rounds if len(cut.removed)]
    number, reason = np.zeros(len(keep), dtype=int), np.full(len(keep), "", dtype=object)
    for position, cut in enumerate(rounds, start=1):
        number[cut.removed], reason[cut.removed] = position, _SURPLUS[cut.kind]
        if cut.kind in _DOUBTED:
            reason[cut.removed[outcome.belief[cut.removed] <= 0.5]] = _DOUBTED[cut.kind]
    doubt = 1 - outcome.belief * (1 - outcome.surplus)
    group = np.zeros(len(keep), dtype=int)
    groups = []
    for position, cut in enumerate(rounds, start=1):
        rows = np.union1d(cut.removed, cut.restored)
        group[rows] = position
        decision = "trim" if len(cut.restored) else "drop"
        words = _SURPLUS[cut.kind]
        groups.append(Group(position, words, rows, words, decision, cut.kind, cut.removed))
    return FilterResult(
        group=group,
        groups=groups,
        label_doubt=1 - outcome.belief,
        weight=keep.astype(float),
        suspicion=0.5 * ~keep + 0.499 * doubt,
        round=number,
        reason=reason,
        rounds=rounds,
        certificate=certificate,
        contamination_ratio=len(keep) / m,
        degree=certificate.basis.degree,
        clean_loss=float(sum(_clean_loss(cut, outcome.m) for cut in rounds)),
        verdict=_verdict(outcome, m),
    )


def _round(
    region: Region, keep: np.ndarray, labels: np.ndarray | None, selectivity: float, m: float
) -> Round:
    scores, reference_scores = np.split(region.scores, [len(keep)])
    inside = scores > region.threshold
    removed = np.flatnonzero(inside & ~keep)
    shared = [] if labels is None else np.unique(labels[removed]).tolist()
    return Round(
        kind=region.kind,
        label=shared[0] if len(shared) == 1 else None,
        threshold=region.threshold,
        selectivity=selectivity,
        input_tail=float(inside.sum() / m),
        reference_tail=float(np.mean(reference_scores > region.threshold)),
        removed=removed,
        restored=np.flatnonzero(inside & keep),
        scores=scores,
        reference_scores=reference_scores,
    )


def _clean_loss(cut: Round, m: float) -> float:
    """In each band of the score, the reference's share less the share that was given back."""
    inside = cut.reference_scores[cut.reference_scores > cut.threshold]
    if not len(inside):
        return 0.0
    edges = np.quantile(inside, [0.5, 0.8])
    due, restored, removed = (
        np.bincount(np.searchsorted(edges, scores), minlength=3)
        for scores in (inside, cut.scores[cut.restored], cut.scores[cut.removed])
    )
    return float(np.clip(due / len(cut.reference_scores) - restored / m, 0, removed / m).sum())


def _verdict(outcome: Outcome, m: float) -> Verdict:
    # A given Q can promise more poison than any cut has found.
    if not outcome.separable or min(outcome.m, outcome.keep.sum()) > 1.5 * m:
        return "inseparable"
    return "clean" if np.mean(~outcome.keep) <= _NEGLIGIBLE else "filtered"
