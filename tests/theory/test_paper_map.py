"""Everything that docs/paper-map.md cites exists, and it leaves out no numbered statement."""

import re
from pathlib import Path

import pytest

from polysieve.experiments.pipeline.catalogue import TABLES

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/paper-map.md").read_text(encoding="utf-8")
ROWS = [
    [re.findall(r"`(.+?)`", cell) for cell in line.split("|")[2:-1]]
    for line in PAGE.splitlines()
    if line.startswith("|") and "`" in line
]
STATEMENTS = {
    "Definition": "1.1 1.2 1.3 1.4 3.1 4.1 4.3 4.7 5.1 A.4 B.1",
    "Theorem": "3.2 4.2 4.4 4.8 5.2 A.3",
    "Proposition": "1.5 4.4 B.2 B.3",
    "Lemma": "4.3 A.1 A.2",
    "Corollary": "4.9",
    "Remark": "4.5 4.6",
    "Algorithm": "1",
    "Table": "1 2 3 4",
}


def test_cited_code_and_tests_are_defined():
    citations = re.findall(r"`([\w/]+\.py)::(\w+)`", PAGE)
    assert len(citations) == PAGE.count(".py") > 0
    for path, name in citations:
        folder = "tests" if name.startswith("test_") else "src/polysieve"
        source = (ROOT / folder / path).read_text(encoding="utf-8")
        assert re.search(rf"^(\s*def |class |){name}\b", source, re.MULTILINE), f"{path}::{name}"


def test_each_row_has_code_a_real_rule_a_real_table_and_a_test():
    workflow = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("workflow/**/*.smk"))
    defined = set(re.findall(r"^rule (\w+):", workflow, re.MULTILINE))
    assert ROWS
    for code, rules, tables, tests in ROWS:
        assert all([code, rules, tables, tests])
        assert set(rules) <= defined
        assert set(tables) <= set(TABLES)


@pytest.mark.parametrize("kind", STATEMENTS)
def test_every_numbered_statement_appears(kind):
    assert [n for n in STATEMENTS[kind].split() if f"{kind} {n}" not in PAGE] == []
