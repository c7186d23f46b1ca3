"""Turning a clean sample into a case: the input that methods see, and what was planted in it."""

from typing import Any

import numpy as np

from polysieve.experiments.pipeline.archive import Record
from polysieve.experiments.pipeline.keys import Entry, with_parameters
from polysieve.experiments.stages.sampling import single
from polysieve.simulation.concepts import Concept
from polysieve.simulation.contamination import Contaminated, opt_total_bound


def budget(attack: Entry) -> dict[str, float]:
    return {"eta": attack.get("eta", 0), "Q": attack.get("Q", 1)}


def case_records(
    rows: Contaminated, attack: Entry, concept: Concept | None = None, **about: Any
) -> dict[str, Record]:
    """The input holds the budget that methods are told, which `assumed_eta` replaces."""
    X, told = single(rows.X), budget(attack)
    name = attack.get("adversary") or attack["difference"]
    about |= {
        "adversary": with_parameters(name, attack.get("parameters")),
        "harmless": "difference" in attack,
        **told,
        "opt_total": opt_total_bound(concept, X, rows.y) if concept else np.nan,
    }
    told["eta"] = attack.get("assumed_eta", told["eta"])
    return {
        "input": {"X": X, "y": rows.y, "budget": told},
        "planted": {"is_clean": rows.clean, "attack": about},
    }


def differing_records(sample: Record, attack: Entry, rng: np.random.Generator) -> dict[str, Record]:
    """A case with no poison, whose input, reference and test rows differ in a harmless way."""
    from polysieve.simulation.harmless import Samples, make_differ

    before = Samples(**{name: sample[name] for name in Samples._fields})
    after = make_differ(attack["difference"], before, rng)
    records = case_records(Contaminated(after.X, after.y, np.ones(len(after.y), bool)), attack)
    records["input"] |= {"X_ref": single(after.X_ref), "X_test": single(after.X_test)}
    records["planted"]["y_test"] = after.y_test
    return records | {"labels": {"y_ref": after.y_ref}}
