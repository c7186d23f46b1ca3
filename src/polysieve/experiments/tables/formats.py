"""Writing a table as CSV, Markdown, LaTeX and HTML."""

import re
from collections.abc import Iterable, Mapping
from html import escape

import pandas as pd

from polysieve.experiments.pipeline.files import write_text
from polysieve.experiments.tables.display import Display, display, is_miss
from polysieve.experiments.tables.latex import as_latex

_STYLE = """
body { font: 14px system-ui, sans-serif; margin: 1.5em; }
p { max-width: 60em; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th { position: sticky; top: 0; background: #e8e8e8; vertical-align: bottom; }
th, td { padding: 0.2em 0.6em; text-align: left; }
td { white-space: nowrap; }
tr:nth-child(even) { background: #f6f6f6; }
strong { color: #b00020; }
"""


def write_table(table: pd.DataFrame, name: str, caption: str, paths: Mapping[str, str]) -> None:
    """``paths`` maps each format's suffix to its file."""
    shown, caption = display(table), " ".join(caption.split())
    texts = {
        # Digits past these are rounding error, which differs between machines.
        "csv": table.to_csv(index=False, float_format="%.10g", lineterminator="\n"),
        "md": as_markdown(shown, name, caption),
        "tex": as_latex(shown, caption),
        "html": as_html(shown, name, caption),
    }
    for suffix, path in paths.items():
        write_text(path, texts[suffix])


def as_markdown(shown: Display, name: str, caption: str) -> str:
    def plain(text: str) -> str:
        return re.sub(r"[\\|*~`]|<(?=\w)", r"\\\g<0>", text)

    def line(cells: Iterable[str]) -> str:
        return f"| {' | '.join(f'**{c}**' if is_miss(c) else plain(c) for c in cells)} |"

    rule = "|" + "---|" * len(shown.header)
    body = "\n".join([line(shown.header), rule, *map(line, shown.rows)])
    return "\n\n".join([f"# {name}", plain(caption), body, *map(plain, shown.notes)]) + "\n"


def as_html(shown: Display, name: str, caption: str) -> str:
    def line(cells: Iterable[str], tag: str) -> str:
        marked = (f"<strong>{cell}</strong>" if is_miss(cell) else escape(cell) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in marked)}</tr>"

    parts = [
        f'<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>{name}</title>',
        f"<style>{_STYLE}</style><h1>{name}</h1><p>{escape(caption)}</p><table>",
        line(shown.header, "th"),
        *(line(row, "td") for row in shown.rows),
        "</table>",
        *(f"<p>{escape(note)}</p>" for note in shown.notes),
    ]
    return "\n".join(parts) + "</html>\n"
