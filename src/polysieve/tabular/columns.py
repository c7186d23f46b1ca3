"""Decide which of the two files' columns are features, and which identifies a row."""

from collections.abc import Sequence

from polysieve.encoding.kinds import ID_NAME, IDENTIFIER
from polysieve.tabular.numerals import NumberReader
from polysieve.tabular.reading import UNNAMED_INDEX, find_columns, require_column
from polysieve.tabular.schema import Column, Schema, inspect_column
from polysieve.tabular.table import Table, listing

ON_REQUEST = "left out on request"


def choose_columns(
    reader: NumberReader, trusted: NumberReader | None, label: str | None
) -> tuple[Schema, dict[str, str]]:
    """Type every column by the reference, and insist that both files have every feature."""
    train, options = reader.table, reader.options
    reference = trusted.table if trusted else train
    shared = find_columns(reference, train.names)
    if not set(shared) - {label}:
        raise ValueError(
            f"{reference.path}: none of its columns ({listing(reference.names, 4)}) is a feature "
            f"of {train.path} ({listing(train.names, 4)}). Give both files the same header row."
        )

    def named(names: Sequence[str], option: str) -> set[str]:
        elsewhere = set(find_columns(reference, names)) - set(find_columns(train, names))
        here = {train.names[require_column(train, n, option)] for n in names if n not in elsewhere}
        return here | {reference.names[require_column(reference, n, option)] for n in elsewhere}

    given = dict.fromkeys(named(options.ignore, "--ignore"), ON_REQUEST)
    given[UNNAMED_INDEX] = IDENTIFIER
    id_name = train.names[require_column(train, options.id, "--id")] if options.id else None
    if id_name:
        if id_name == label:
            raise ValueError(f"{train.path}: {label!r} is the label. Give --id another column.")
        given[id_name] = IDENTIFIER
    text = named(options.text, "--text")
    columns, unused, lacking = [], {}, []
    for position, name in enumerate(train.names):
        if name == label:
            continue
        source = (trusted, shared[name]) if trusted and name in shared else (reader, position)
        kind = given.get(name) or inspect_column(*source, name in text)
        if isinstance(kind, str):
            unused[name] = kind
        elif name in shared:
            columns.append(Column(name, kind.spellings))
        else:
            lacking.append(name)
    _refuse_lacking(lacking, reference, train, label)
    matched = set(shared.values())
    extra = [
        name
        for position, name in enumerate(reference.names)
        if trusted and position not in matched and name not in given
        if isinstance(inspect_column(trusted, position, name in text), Column)
    ]
    _refuse_lacking(extra, train, reference, label)
    if not columns:
        reasons = "; ".join(f"{name!r} is {why}" for name, why in list(unused.items())[:5])
        raise ValueError(f"{train.path}: no column is a feature ({reasons}). Add one.")
    identifiers = [name for name, reason in unused.items() if reason.startswith(IDENTIFIER)]
    likely = sorted(identifiers, key=lambda name: not ID_NAME.search(name))
    return Schema(columns, label, id_name or next(iter(likely), None)), unused


def _refuse_lacking(names: list[str], lacking: Table, holding: Table, label: str | None) -> None:
    if names:
        as_label = "" if label or len(names) > 1 else " If it is the label, name it with --label."
        raise ValueError(
            f"{lacking.path}: no column {listing(names)}, which {holding.path} has. "
            f"Add it, or leave it out with --ignore.{as_label}"
        )
