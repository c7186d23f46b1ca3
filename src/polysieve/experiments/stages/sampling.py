"""Drawing clean samples, references, and the truth that results are measured against."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from polysieve.experiments.pipeline.archive import Record
from polysieve.experiments.pipeline.keys import Entry, label, samples, with_parameters
from polysieve.simulation.concepts import Concept, draw_concept
from polysieve.simulation.datasets import Split, split_dataset
from polysieve.simulation.latent import Latent
from polysieve.simulation.marginals import sample_marginal
from polysieve.simulation.noise import NoisyLabels, draw_noise
from polysieve.simulation.shifts import sample_shifted
from polysieve.simulation.streams import stream

if TYPE_CHECKING:
    from polysieve.simulation.backdoors import Attacked

# Enough to balance a concept, and to place a noisy region, to within half a percent.
PILOT_ROWS = 10_000
_PARTS = ("rows", "reference_rows", "test_rows")
# Only these name a sample's random streams, so a sweep over anything else keeps its concept.
_SOURCE = ("marginal", "concept", "parameters", "dimension", "dataset", "wide")


@dataclass(frozen=True)
class Sampler:
    """A scenario's samples, by key. Each rule that draws from one gets the same concept."""

    seed: int
    scenario: str
    seeds: int
    data: list[Entry]
    sizes: Mapping[str, int]
    normal_scores: bool = False
    files: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def samples(self) -> dict[str, tuple[Entry, int]]:
        return samples(self.data, self.seeds)

    def generate(self, key: str) -> dict[str, Record]:
        """The clean sample, the test rows, and apart from those everything that is true of them."""
        data, replicate = self.samples[key]
        if "concept" not in data:
            split = self._split(key) if "dataset" in data else self.backdoor(key)
            X, y, X_test, truth = split.X, split.y, split.X_test, {"y_test": split.y_test}
            opt = 0.0
        else:
            law = self._law(key)
            X, y, ideal = self._draw(key, law, "rows")
            X_test, y_test, ideal_test = self._draw(key, law, "test_rows")
            # The ideal rows have no label noise and no shift.
            truth = {"y_test": y_test, "y_ideal": law.concept(ideal)}
            truth["y_test_ideal"] = law.concept(ideal_test)
            if "shift" in data:
                truth |= {"X_ideal": ideal, "X_test_ideal": ideal_test}
            opt = float(np.mean(law.concept(X_test) != y_test))
        about: Any = {
            "concept": data.get("dataset")
            or data.get("wide")
            or with_parameters(data["concept"], data.get("parameters")),
            "marginal": data.get("marginal", "real"),
            "dimension": X.shape[1],
            "clean_rows": len(y),
            "noise": data.get("noise", "none"),
            "noise_rate": data.get("noise_rate", 0),
            "shift": with_parameters(data.get("shift", "none"), data.get("shift_parameters")),
            "distance": data.get("distance", 0),
            "seed": replicate,
            "opt": opt,
        }
        return {
            "clean": {"X": X, "y": y},
            "test": {"X_test": X_test},
            "truth": truth | {"about": about},
        }

    def reference(self, key: str) -> dict[str, Record]:
        """The trusted rows, and apart from them the labels that someone could give them."""
        data = self.samples[key][0]
        if "wide" in data:
            return {"reference": {"X_ref": single(self.backdoor(key).X_ref)}}
        if "dataset" in data:
            split = self._split(key)
            X_ref, y_ref = split.X_ref, split.y_ref
        else:
            rng = self._stream(key, "reference")
            X_ref = _marginal(data, self._size(key, "reference_rows"), rng)
            y_ref = self._law(key).labels(X_ref, rng)
        return {"reference": {"X_ref": X_ref}, "labels": {"y_ref": y_ref}}

    def concept(self, key: str) -> Concept | None:
        """Real data has none."""
        return None if "dataset" in self.samples[key][0] else self._law(key).concept

    def backdoor(self, key: str, attack: str = "none", share: float = 0) -> "Attacked":
        """A wide table under an attack. Its clean rows are the same under every attack."""
        from polysieve.simulation.backdoors import make_backdoor

        data, rng = self.samples[key][0], self._stream(key, "wide")
        return make_backdoor(data["wide"], attack, share, rng, self._size(key, "rows"))

    @cached_property
    def _laws(self) -> dict[str, NoisyLabels]:
        return {}

    def _law(self, key: str) -> NoisyLabels:
        if key not in self._laws:
            data = self.samples[key][0]
            pilot = _marginal(data, PILOT_ROWS, self._stream(key, "pilot"))
            parameters = data.get("parameters", {})
            concept = draw_concept(
                data["concept"], pilot, self._stream(key, "concept"), **parameters
            )
            noise = data.get("noise", "random"), data.get("noise_rate", 0)
            self._laws[key] = draw_noise(*noise, concept, pilot, self._stream(key, "noise"))
        return self._laws[key]

    def _draw(self, key: str, law: NoisyLabels, part: str) -> tuple[np.ndarray, ...]:
        """Rows of the input distribution, their labels, and as many rows of the marginal."""
        data, rng, rows = self.samples[key][0], self._stream(key, part), self._size(key, part)
        X = ideal = _marginal(data, rows, rng)
        if "shift" in data:
            shift = data["shift"], data["marginal"], data["distance"]
            parameters = data.get("shift_parameters", {})
            X = single(sample_shifted(*shift, rows, data["dimension"], rng, **parameters))
        return X, law.labels(X, rng), ideal

    def _split(self, key: str) -> Split:
        data = self.samples[key][0]
        limits = (data.get(part, self.sizes.get(part)) for part in _PARTS)
        split = split_dataset(self.files[data["dataset"]], self._stream(key, "split"), *limits)
        if not self.normal_scores:
            return split
        # Raw columns are far from hypercontractive. The map is fitted to the reference part alone.
        encode = Latent(split.X_ref).encode
        parts = {name: single(encode(getattr(split, name))) for name in ("X", "X_ref", "X_test")}
        return replace(split, **parts)

    def _size(self, key: str, part: str) -> int:
        return self.samples[key][0].get(part) or self.sizes[part]

    def _stream(self, key: str, part: str) -> np.random.Generator:
        data, replicate = self.samples[key]
        source = label({name: data[name] for name in _SOURCE if name in data})
        return stream(self.seed, self.scenario, source, replicate, part)


def single(X: Any) -> Any:
    """A matrix rounded to single precision, which halves its files. A DataFrame stays as it is."""
    return X.astype(np.float32).astype(float) if isinstance(X, np.ndarray) else X


def _marginal(data: Entry, rows: int, rng: np.random.Generator) -> np.ndarray:
    return single(sample_marginal(data["marginal"], rows, data["dimension"], rng))
