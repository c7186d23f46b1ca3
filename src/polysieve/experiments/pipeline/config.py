"""Loading the configuration: the shipped settings, the user's over them, and the schema."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from snakemake.exceptions import WorkflowError
from snakemake.utils import update_config, validate

DEFAULTS = ("config/config.yaml", "config/degrees.yaml")
SCHEMA = "workflow/schemas/config.schema.yaml"
# Keys whose text is the user's own, where "007" must not turn into 7.
_VERBATIM = ("name", "train", "reference", "label", "reference_labels", "read")


def load_config(root: Path, overlay: Mapping[str, Any]) -> dict[str, Any]:
    """The shipped settings under ``overlay``. Mappings are merged and lists replaced whole."""
    config: dict[str, Any] = {}
    for layer in (*(yaml.safe_load((root / name).read_bytes()) for name in DEFAULTS), overlay):
        update_config(config, _typed(layer))
    try:
        validate(config, str(root / SCHEMA), set_default=False)
    except WorkflowError as failure:
        # Snakemake's own message prints the whole schema around the key.
        error: Any = failure.__context__
        key = error.json_path.removeprefix("$").removeprefix(".")
        raise config_error(key, error.message) from None
    return config


def config_error(key: str, problem: object) -> ValueError:
    return ValueError(f"Bad configuration at {key or 'the top level'}: {problem}")


def _typed(value: Any) -> Any:
    """Read numbers that arrive as text: nested ``--config`` values do, and so does YAML's 1e-3."""
    if isinstance(value, Mapping):
        return {key: item if key in _VERBATIM else _typed(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_typed(item) for item in value]
    if isinstance(value, str):
        with suppress(ValueError):
            value = json.loads(value)
    # 1e4 rows are 10000 rows, and Q: 2.0 names the same case as Q: 2.
    return int(value) if isinstance(value, float) and value.is_integer() else value
