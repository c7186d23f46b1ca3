"""From two files to a folder of results."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from polysieve.tabular.inputs import read_inputs
from polysieve.tabular.invocation import Invocation
from polysieve.tabular.options import DEFAULTS, ReadOptions
from polysieve.tabular.outputs import other_clean_files, result_paths
from polysieve.tabular.preloading import while_importing
from polysieve.tabular.staging import check_targets

if TYPE_CHECKING:
    from polysieve.tabular.sifting import Cleaning


def clean_files(
    train: Path | str,
    reference: Path | str,
    label: str | None,
    out: Path | str,
    options: ReadOptions = DEFAULTS,
    overwrite: bool = False,
    *,
    reference_labels: Sequence[Path | str] = (),
    keep_groups: Sequence[int] = (),
    drop_groups: Sequence[int] = (),
    **settings: Any,
) -> "Cleaning":
    """What `polysieve clean` does. The keywords go to `filter_inputs`."""
    check_targets(result_paths(out, train), overwrite, [train, reference, *reference_labels])
    read = partial(read_inputs, train, reference, label, options, need="results")
    inputs = while_importing("polysieve.tabular.results", read)
    from polysieve.tabular.results import write_results
    from polysieve.tabular.sifting import filter_inputs

    advice = reference_labels, keep_groups, drop_groups
    cleaning = filter_inputs(inputs, *advice, **settings)
    inputs.notes += [f"{path} is not from this run." for path in other_clean_files(out, train)]
    run = Invocation(train, reference, label, out, options, overwrite, *advice, settings)
    write_results(cleaning, run)
    return cleaning
