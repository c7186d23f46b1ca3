"""Outputs appear whole or not at all, and replace nothing unasked."""

import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path


def check_targets(
    targets: Sequence[Path], overwrite: bool, sources: Sequence[Path | str] = ()
) -> None:
    """Refuse, before any work, to write where something would be lost or nothing can go."""
    for target in targets:
        folder = next(parent for parent in target.absolute().parents if parent.exists())
        if not folder.is_dir():
            raise ValueError(f"{folder}: a file, where a folder is needed. Choose another --out.")
        if not os.access(folder, os.W_OK):
            raise ValueError(f"{folder}: no permission to write here. Choose another --out.")
        if target.is_symlink() or (target.exists() and not target.is_file()):
            raise ValueError(f"{target}: not a regular file. Give --out the name of a file.")
        if target.exists() and any(Path(s).exists() and target.samefile(s) for s in sources):
            raise ValueError(f"{target}: an input of this run. Choose another --out.")
    if not overwrite and (existing := [str(t) for t in targets if t.exists()]):
        raise ValueError(
            f"{', '.join(existing)}: already there. Choose another --out, or give --overwrite."
        )


@contextmanager
def staged(targets: Sequence[Path], overwrite: bool) -> Iterator[Path]:
    """Yield a hidden folder to write in, then move its files to `targets` in that order.

    The last target is the first to be removed and the last to arrive, so its presence marks a
    complete set.
    """
    folder = targets[0].parent
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".polysieve-unfinished-", dir=folder) as name:
        stage = Path(name)
        try:
            yield stage
        except OSError as error:
            if error.filename and not Path(error.filename).is_relative_to(stage):
                raise
            # A failed write names no file, or one that is about to vanish.
            place = folder if len(targets) > 1 else targets[0]
            raise OSError(error.errno, error.strerror or str(error), str(place)) from error
        check_targets(targets, overwrite)
        if len(targets) > 1:
            for target in reversed(targets):
                target.unlink(missing_ok=True)
        for target in targets:
            (stage / target.name).replace(target)
