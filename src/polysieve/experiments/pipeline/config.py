"""Loading the configuration, and refusing a bad one before any job starts."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml
from jsonschema import Draft202012Validator
from jsonschema.exceptions import best_match

DEFAULTS = ("config/config.yaml", "config/degrees.yaml")
SCHEMA = "workflow/schemas/config.schema.yaml"
# Keys whose text is the user's own, where "007" must not turn into 7.
_VERBATIM = ("name", "train", "reference", "label", "read")


def load_config(root: Path, overlay: Mapping[str, Any]) -> dict[str, Any]:
    """The shipped settings under ``overlay``. Mappings are merged and lists replaced whole."""
    config: dict[str, Any] = {}
    for layer in (*(_read(root / name) for name in DEFAULTS), overlay):
        config = _merge(config, _typed(layer))
    if error := best_match(Draft202012Validator(_read(root / SCHEMA)).iter_errors(config)):
        raise config_error(error.json_path.removeprefix("$").removeprefix("."), error.message)
    return config


def config_error(key: str, problem: object) -> ValueError:
    return ValueError(f"Bad configuration at {key or 'the top level'}: {problem}")


def _read(path: Path) -> Any:
    return yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _merge(base: Any, overlay: Any) -> Any:
    if not (isinstance(base, dict) and isinstance(overlay, dict)):
        return overlay
    return base | {key: _merge(base.get(key), value) for key, value in overlay.items()}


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
