"""What a run of `clean` was asked to do, and the commands that repeat or change it."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Self

from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.outputs import CERTIFICATE


@dataclass(frozen=True)
class Invocation:
    """As text, it is a command for a POSIX shell."""

    train: Path | str
    reference: Path | str
    label: str | None
    out: Path | str
    options: ReadOptions = DEFAULTS
    overwrite: bool = False
    reference_labels: Sequence[Path | str] = ()
    keep_groups: Sequence[int] = ()
    drop_groups: Sequence[int] = ()
    settings: Mapping[str, Any] = field(default_factory=dict)

    def deciding(self, group: int, decision: str | None) -> Self:
        """The rerun in which you "keep" or "drop" a group, or with None leave it to the filter."""
        keep, drop = (
            sorted({*numbers} - {group} | ({group} if decision == name else set()))
            for name, numbers in (("keep", self.keep_groups), ("drop", self.drop_groups))
        )
        return replace(self, keep_groups=keep, drop_groups=drop, overwrite=True)

    def answering(self, review: Path) -> Self:
        """The rerun with a filled-in review file, which holds all earlier answers too."""
        return replace(self, reference_labels=[review], overwrite=True)

    @property
    def verification(self) -> str:
        files = _argument(Path(self.out) / CERTIFICATE), _argument(self.train)
        return shlex.join(["polysieve", "verify", *files, *_option("--reference", self.reference)])

    def __str__(self) -> str:
        words = ["polysieve", "clean", _argument(self.train)]
        given: dict[str, Any] = {"reference": self.reference, "label": self.label, "out": self.out}
        usual = asdict(DEFAULTS)
        given |= {name: v for name, v in asdict(self.options).items() if v != usual[name]}
        given |= {name: v for name, v in self.settings.items() if v != "auto"}
        given["seed"] = given.pop("random_state", None) or None
        given |= {
            "reference_labels": [path == self.reference or path for path in self.reference_labels],
            "keep_group": self.keep_groups,
            "drop_group": self.drop_groups,
            "overwrite": self.overwrite,
        }
        for name, values in given.items():
            for value in values if isinstance(values, list | tuple) else [values]:
                words += _option("--" + name.replace("_", "-"), value)
        return shlex.join(words)


def _argument(path: Path | str) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _option(name: str, value: object) -> list[str]:
    if value is None or isinstance(value, bool):
        return [name] if value else []
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return [f"{name}={text}"] if text.startswith("-") else [name, text]
