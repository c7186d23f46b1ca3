"""Turning a clean sample into a case: the input that methods see, and what was planted in it."""

from typing import TYPE_CHECKING, Any

import numpy as np

from polysieve.experiments.pipeline.archive import Record
from polysieve.experiments.pipeline.keys import Entry, with_parameters
from polysieve.experiments.stages.sampling import single
from polysieve.simulation.concepts import Concept
from polysieve.simulation.contamination import (
    Contaminated,
    contaminate,
    contested_share,
    opt_total_bound,
)

if TYPE_CHECKING:
    from polysieve.simulation.backdoors import Attacked


def budget(attack: Entry) -> dict[str, float]:
    return {"eta": attack.get("eta", 0), "Q": attack.get("Q", 1)}


def case_records(
    rows: Contaminated, attack: Entry, concept: Concept | None = None, **about: Any
) -> dict[str, Record]:
    """The input holds the budget that methods are told, which `assumed_eta` replaces."""
    X, told = single(rows.X), budget(attack)
    name = attack.get("adversary") or attack.get("backdoor") or attack["difference"]
    both = {"adversary", "difference"} <= attack.keys()
    about |= {
        "adversary": with_parameters(name, attack.get("parameters"))
        + (f" under {attack['difference']}" if both else ""),
        "harmless": "difference" in attack and not both,
        **told,
        "opt_total": opt_total_bound(concept, X, rows.y) if concept else np.nan,
    }
    told["eta"] = attack.get("assumed_eta", told["eta"])
    return {
        "input": {"X": X, "y": rows.y, "budget": told},
        "planted": {"is_clean": rows.clean, "attack": about},
    }


def attack_records(
    sample: Record,
    attack: Entry,
    rng: np.random.Generator,
    concept: Concept | None,
    with_contested: bool = False,
) -> dict[str, Record]:
    """A case under a harmless difference, an adversary, or the one and then the other."""
    if differs := "difference" in attack:
        from polysieve.simulation.harmless import Samples, make_differ

        before = Samples(**{name: sample[name] for name in Samples._fields})
        # The concept cannot read rewritten columns.
        sample, concept = make_differ(attack["difference"], before, rng)._asdict(), None
    X, y, about = sample["X"], sample["y"], {}
    rows = Contaminated(X, y, np.ones(len(y), bool))
    if "adversary" in attack:
        settings = budget(attack) | attack.get("parameters", {})
        rows = contaminate(X, y, attack["adversary"], rng, concept=concept, **settings)
    if with_contested:
        about["contested"] = contested_share(X, y, rows, rng, concept)
    records = case_records(rows, attack, concept, **about)
    if differs:
        records["input"] |= {name: single(sample[name]) for name in ("X_ref", "X_test")}
        records["planted"]["y_test"] = sample["y_test"]
        records["labels"] = {"y_ref": sample["y_ref"]}
    return records


def backdoor_records(rows: "Attacked", attack: Entry) -> dict[str, Record]:
    """The test rows that bear the trigger follow the ordinary ones."""
    from scipy import sparse

    records = case_records(Contaminated(rows.X, rows.y, ~rows.poison), attack)
    if rows.X_triggered is not None:
        join = sparse.vstack if sparse.issparse(rows.X) else np.vstack
        records["input"]["X_test"] = single(join([rows.X_test, rows.X_triggered]))
        records["planted"]["y_triggered"] = rows.y_triggered
    return records
