"""Say in the user's columns which rows make up a group.

Tables are as `TableEncoder.typed` gives them, and `rows` are one or more positions in the first.
`unused` names the columns that are no features, such as identifiers. They enter a rule only by a
shared value.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from polysieve.defence.describing.condition_search import (
    Candidate,
    best_levels,
    best_range,
    promising_columns,
)
from polysieve.defence.describing.conditions import Condition, Unseen
from polysieve.defence.describing.stacked import Stacked, column_of
from polysieve.defence.two_shares import deviance
from polysieve.encoding.spelling import percent
from polysieve.encoding.table import Table, dense, sample_rows

_SAMPLE_ROWS = 1_000  # measures a share to within two points
_MOST_SEARCHED = 24  # numeric columns; a rule uses a few of them
_MOST_CONDITIONS = 4  # a longer rule is no description
_LEAST_RATIO = 4  # a rule is met this many times as often by its rows as by the reference
_LEAST_SHARE = 0.05  # of the rows for a part of its own, and of merit for one more condition
_FLOOR = 0.002  # smaller shares of the other rows count as none
_MANY_DECIMALS = re.compile(r"\.\d{7}")
_RANGES_TRIED = 500  # in each column; chance alone gives a surprise near the log of all trials


@dataclass(frozen=True)
class Rule:
    """Conditions on columns, all of which a row must meet."""

    conditions: tuple[Condition, ...]
    positions: tuple[int, ...]  # of their columns, for tables that carry no names

    @classmethod
    def of(cls, names: list[str], *conditions: Condition) -> Self:
        return cls(conditions, tuple(names.index(condition.column) for condition in conditions))

    @property
    def text(self) -> str:
        return " and ".join(f"{condition.column} {condition.text}" for condition in self.conditions)

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(condition.column for condition in self.conditions))

    def matches(self, table: Table) -> np.ndarray:
        """Which rows of a typed table meet the rule."""
        pairs = zip(self.conditions, self.positions, strict=True)
        return np.logical_and.reduce([c.test(column_of(table, c.column, j)) for c, j in pairs])

    def shortened(self, *tables: Table) -> Self:
        """With no more digits than it takes to match the same rows of these tables."""
        conditions = []
        for condition, position in zip(self.conditions, self.positions, strict=True):
            columns = [column_of(table, condition.column, position) for table in tables]
            numeric = all(column.dtype == np.float64 for column in columns)
            long = numeric and _MANY_DECIMALS.search(condition.text)
            conditions.append(condition.shortened(np.concatenate(columns)) if long else condition)
        return type(self)(tuple(conditions), self.positions)


def fit_rule(
    table: Table, rows: np.ndarray, reference: Table, names: list[str], unused: Collection[str] = ()
) -> Rule | None:
    """A short rule that most of `rows` meet and little of the reference does, if there is one."""
    search = _Search(table, rows, reference, names, unused)
    rule = search.grow(search.rows, least_share=0.5)[0]
    return rule and rule.shortened(table, reference)


def split_by_rules(
    table: Table,
    rows: np.ndarray,
    reference: Table,
    names: list[str],
    most: int,
    unused: Collection[str] = (),
) -> list[tuple[Rule | None, np.ndarray]]:
    """Cover `rows` with up to `most` rules, each taking the rows that no earlier one took.

    The rows that are left, if any, come last and have no rule.
    """
    search = _Search(table, rows, reference, names, unused)
    parts: list[tuple[Rule | None, np.ndarray]] = []
    sampled, least = search.rows, _LEAST_SHARE * len(search.rows)
    while len(parts) < most and len(sampled) >= least:
        rule, met = search.grow(sampled, least / len(sampled))
        if rule is None:
            break
        taken = rule.matches(table)[rows]
        parts.append((rule.shortened(table, reference), rows[taken]))
        rows, sampled = rows[~taken], sampled[~met[sampled]]
    return [*parts, (None, rows)] if len(rows) else parts


def describe(
    table: Table, rows: np.ndarray, reference: Table, names: list[str], unused: Collection[str] = ()
) -> str:
    """For rows that no rule fits: the columns in which they stand out most, and how."""
    clauses = []
    for found in _Search(table, rows, reference, names, unused).standouts()[:2]:
        rule = Rule.of(names, found.condition).shortened(table, reference)
        inside, outside = rule.matches(table)[rows].mean(), rule.matches(reference).mean()
        shares = f"{percent(inside)} of them ({percent(outside)} of the reference)"
        clauses.append(f"{rule.text} in {shares}")
    if not clauses:
        return "scattered rows that stand out in no single column"
    return "scattered rows: " + "; ".join(clauses)


def standout_columns(
    table: Table, rows: np.ndarray, reference: Table, names: list[str], unused: Collection[str] = ()
) -> list[str]:
    """The columns in which `rows` stand out beyond chance, best first; there may be none."""
    found = _Search(table, rows, reference, names, unused).standouts()
    return [each.condition.column for each in found]


class _Search:
    """Samples of the rows, the reference and the rest of the input, stacked in that order.

    The rest of the input counts with the reference as `others`, so that a rule singles out the
    rows and not merely the file that they are in.
    """

    def __init__(
        self,
        table: Table,
        rows: np.ndarray,
        reference: Table,
        names: list[str],
        unused: Collection[str],
    ) -> None:
        rest = np.delete(np.arange(table.shape[0]), rows)
        chosen = np.sort(rows)[sample_rows(len(rows), _SAMPLE_ROWS)]
        trusted = sample_rows(reference.shape[0], 2 * _SAMPLE_ROWS)
        rest = rest[sample_rows(len(rest), len(trusted) // 2)]
        parts = [(table, chosen), (reference, trusted), (table, rest)]
        stacked = Stacked.of(parts, names, unused)
        self.names, self.stacked = names, stacked
        self.rows, self.others = np.split(np.arange(stacked.numbers.shape[0]), [len(chosen)])
        self.reference = self.others[: len(trusted)]
        self.floor = _FLOOR + 1 / len(self.others)
        self.unseen = {}
        for name, column in stacked.levels.items():
            if not column.unused:
                cells = column_of(reference, name, names.index(name))
                seen = tuple(cells.dropna().unique().tolist())
                known = {None, *seen}
                new = np.array([value not in known for value in column.values])
                self.unseen[name] = Unseen(name, seen), new

    def grow(self, rows: np.ndarray, least_share: float) -> tuple[Rule | None, np.ndarray]:
        """Add conditions while each is worth its length. Also returns the rows that meet all."""
        met = np.ones(len(self.rows) + len(self.others), dtype=bool)
        conditions: list[Condition] = []
        merit, numbers = 0.0, self.numbers(rows)
        while len(conditions) < _MOST_CONDITIONS and met[self.others].any():
            inside, outside = rows[met[rows]], self.others[met[self.others]]
            shares = len(inside) / len(rows), len(outside) / len(self.others)
            taken = {condition.column for condition in conditions}
            best = next(
                (
                    found
                    for found in self.candidates(numbers, inside, outside, *shares)
                    if found.condition.column not in taken
                    and found.met[inside].sum() >= least_share * len(rows)
                ),
                None,
            )
            if best is None or best.merit <= (1 + _LEAST_SHARE) * merit:
                break
            # A few rows prove nothing by their number, but may all lie beyond every other row.
            apart = not conditions and best.remoteness > 0 and best.met[self.rows].all()
            if not (apart or self.beyond_chance(best.met, inside, outside)):
                break
            conditions.append(best.condition)
            met, merit = met & best.met, best.merit
        if not conditions or met[rows].mean() < _LEAST_RATIO * met[self.reference].mean():
            return None, met
        return Rule.of(self.names, *conditions), met

    def candidates(
        self,
        numbers: dict[str, np.ndarray],
        rows: np.ndarray,
        others: np.ndarray,
        covered: float = 1,
        matched: float = 1,
    ) -> list[Candidate]:
        """Each column's best condition, best first, among the rows that earlier ones have left."""
        merit = partial(self._merit, covered, matched)
        found = [best_range(name, column, rows, others, merit) for name, column in numbers.items()]
        found += [
            best_levels(name, column, rows, others, merit, self.unseen.get(name))
            for name, column in self.stacked.levels.items()
        ]
        return sorted(found, key=lambda candidate: (-candidate.merit, -candidate.remoteness))

    def standouts(self) -> list[Candidate]:
        found = self.candidates(self.numbers(self.rows), self.rows, self.others)
        return [each for each in found if self.beyond_chance(each.met, self.rows, self.others)]

    def beyond_chance(self, met: np.ndarray, rows: np.ndarray, others: np.ndarray) -> bool:
        inside, outside = met[rows].mean(), max(met[others].mean(), self.floor)
        surprise = deviance(inside, len(rows), outside, len(others)) / 2
        return bool(inside > outside and surprise > np.log(_RANGES_TRIED * len(self.names)))

    def numbers(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        """The numeric columns worth searching for a rule for these rows."""
        numbers, merit = self.stacked.numbers, partial(self._merit, 1, 1)
        columns = promising_columns(numbers, rows, self.others, merit, _MOST_SEARCHED)
        values = np.ascontiguousarray(dense(numbers[:, columns]).T)
        return dict(zip((self.stacked.numeric[j] for j in columns), values, strict=True))

    def _merit(
        self, covered: float, matched: float, rows: np.ndarray, others: np.ndarray
    ) -> np.ndarray:
        """Share times log ratio, which prefers one value to a wide range that merely holds it."""
        rows, others = covered * rows, matched * others
        return rows * np.log((rows + self.floor) / (others + self.floor))
