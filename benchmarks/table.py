"""The rows that a benchmark yields, and their Markdown."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A wrong answer fails the run. A goal that is not reached does not."""

    cells: dict[str, str]
    right: bool = True
    goal: str = ""
    reached: bool = True


def markdown(rows: list[Row], goals: bool = False) -> str:
    lines = [dict(row.cells) for row in rows]
    for line, row in zip(lines, rows, strict=True):
        if goals and row.goal:
            line["Goal"] = f"{row.goal}: {'reached' if row.reached else 'NOT REACHED'}"
        if not row.right:
            line["Answer"] = "WRONG"
    names = sorted(dict.fromkeys(name for line in lines for name in line), key="Goal".__eq__)
    table = [names, ["---"] * len(names), *([line.get(n, "") for n in names] for line in lines)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in table)


def duration(seconds: float) -> str:
    if seconds < 0.1:
        return f"{seconds * 1e3:.2g} ms"
    return f"{seconds:.2f} s" if seconds < 1 else f"{seconds:.1f} s"


def times(ratio: float) -> str:
    return f"{ratio:,.{0 if ratio >= 100 else 1 if ratio >= 2.5 else 2}f} ×"
