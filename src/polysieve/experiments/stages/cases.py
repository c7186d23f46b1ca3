"""A case as a rule sees it: the fields of the files that the rule lists as inputs, and no more."""

from collections.abc import Iterator, Mapping
from typing import Any

from polysieve.experiments.pipeline.archive import Archive, Record
from polysieve.experiments.pipeline.keys import sample_of


class Cases(Mapping[str, Record]):
    """The cases of the files ``input``, each with its fields from all the files ``beside``.

    A field stored for the case replaces the one stored for its sample. That is how a harmless
    difference changes the reference and the test rows.
    """

    def __init__(self, input: list[str], *beside: Any) -> None:
        self._input = Archive(*input)
        paths = [[paths] if isinstance(paths, str) else paths or [] for paths in beside]
        self._beside = Archive(*(str(path) for group in paths for path in group))
        self._sample: tuple[str, Record] = ("", {})

    def __getitem__(self, key: str) -> Record:
        if self._sample[0] != (sample := sample_of(key)):
            self._sample = sample, self._beside.get(sample, {})
        return self._sample[1] | self._beside.get(key, {}) | self._input[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._input)

    def __len__(self) -> int:
        return len(self._input)
