"""The container for models and certificates: an npz file with a JSON header and no pickle."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from polysieve import __version__

VERSIONS = {"certificate": 1, "model": 2}  # what is written; all earlier ones are read
_SAMPLED_ENTRIES = 4_096
_MAKERS = {"model": "polysieve fit", "certificate": "polysieve clean"}


class Archive(NamedTuple):
    header: dict[str, Any]
    arrays: dict[str, np.ndarray]
    intact: bool  # whether the contents still have the digest that was saved with them


def _digest(arrays: Mapping[str, np.ndarray]) -> str:
    digest = hashlib.sha256()
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype.str} {array.shape}".encode())
        digest.update(array.tobytes())
    return digest.hexdigest()


def save_archive(
    path: Path, kind: str, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]
) -> None:
    contents: dict[str, Any] = {name: np.asarray(array) for name, array in arrays.items()}
    contents |= {
        "format": np.array(f"polysieve {kind}"),
        "version": np.array(VERSIONS[kind]),
        "header": np.array(json.dumps({"written_by": __version__, **header}).encode()),
    }
    if pickled := [name for name, array in contents.items() if array.dtype.hasobject]:
        raise ValueError(f"Cannot save {pickled[0]!r} without pickle. Use numbers or text.")
    with zipfile.ZipFile(path, "w", compresslevel=1) as archive:
        for name, array in {"digest": np.array(_digest(contents)), **contents}.items():
            archive.compression = zipfile.ZIP_DEFLATED if _shrinks(array) else zipfile.ZIP_STORED
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, allow_pickle=False)


def _shrinks(array: np.ndarray) -> bool:
    """Checksums and fitted weights are as good as random, and compressing them is slow."""
    sample = array.ravel()[:: max(array.size // _SAMPLED_ENTRIES, 1)].tobytes()
    return len(zlib.compress(sample, 1)) < 0.8 * len(sample)


def damaged(path: Path, kind: str) -> ValueError:
    return ValueError(
        f"{path}: damaged, or not a polysieve {kind}. Give the file that `{_MAKERS[kind]}` wrote."
    )


def load_archive(path: Path, kind: str) -> Archive:
    maker = _MAKERS[kind]
    if not path.is_file():
        raise ValueError(f"{path}: no such file. Give the {kind} that `{maker}` wrote.")
    source = path.open("rb")
    try:
        with source, np.lib.npyio.NpzFile(source, allow_pickle=False) as stored:
            arrays = {name: np.asarray(stored[name]) for name in stored.files}
        found, version = str(arrays["format"]), int(arrays["version"])
        if found == f"polysieve {kind}" and 1 <= version <= VERSIONS[kind]:
            saved_digest = str(arrays.pop("digest"))
            header = json.loads(arrays["header"].item())
            return Archive(header, arrays, saved_digest == _digest(arrays))
    # One flipped bit can name another compression, a password, an offset or a size, and the zip
    # and array readers have a different exception for each.
    except Exception:
        raise damaged(path, kind) from None
    if found != f"polysieve {kind}":
        raise ValueError(f"{path}: a {found}, not a {kind}. Give the file that `{maker}` wrote.")
    raise ValueError(
        f"{path}: format version {version}, and this polysieve reads up to {VERSIONS[kind]}. "
        "Upgrade polysieve."
    )
