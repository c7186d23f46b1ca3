"""Writing a table: every row as CSV, and a page for people as Markdown, LaTeX and HTML.

Text between dollar signs is LaTeX mathematics. The pages fit A4.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape
from pathlib import Path
from string import Template

import numpy as np
import pandas as pd
from latex2mathml.converter import convert

from polysieve.experiments.tables.pages import Sheet, spelled

_MISSES = ("MISSED", "FAIL")
_MATHEMATICS = re.compile(r"\$([^$]+)\$")
_SIGNS = "β beta γ gamma δ delta ε epsilon ζ zeta η eta τ tau χ chi Δ Delta Σ Sigma ℓ ell ± pm"
_WORDS = f"{_SIGNS} · cdot × times ≤ le ≥ ge √ surd".split()
_LATEX = str.maketrans(
    {sign: rf"$\{name}$" for sign, name in zip(_WORDS[::2], _WORDS[1::2], strict=True)}
    | {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {
        "\N{NO-BREAK SPACE}": "~",
        "−": "$-$",
        "^": r"\^{}",
        "~": r"\~{}",
        "\\": r"$\backslash$",
        '"': "''",
    }
)
# What a line of A4 holds, and the length past which a cell wraps in any case.
_LINE_CHARACTERS, _COLUMN_CHARACTERS = 120, 45
_TEX = Template(r"""% Compiles alone. To \input it, load the packages booktabs and longtable.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\polysieveend{}
\else
  \documentclass[a4paper]{article}
  \usepackage[margin=15mm]{geometry}
  \usepackage{booktabs, longtable}
  \pagestyle{empty}
  \def\polysieveend{\end{document}}
  \begin{document}
\fi
\begingroup\footnotesize\setlength{\tabcolsep}{3pt}\renewcommand{\arraystretch}{1.35}
\def\ragged{\rightskip=0pt plus 1fil\hyphenpenalty=10000\relax}
\noindent\textbf{$name.} $caption\par
$table$notes
\endgroup
\polysieveend
""")
_HTML = Template("""<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>$name</title>
<style>
@page { size: A4; margin: 15mm; }
body { font: 12px/1.35 system-ui, sans-serif; max-width: 180mm; margin: 1em auto; }
table { width: 100%; border-collapse: collapse; font-size: 10.5px; }
table, thead { border-block: 1px solid; }
th, td { padding: 0.3em 0.4em; text-align: left; }
th { vertical-align: bottom; }
tr { break-inside: avoid; }
tbody tr:nth-child(even) { background: #f4f4f4; }
math { font-size: 1.15em; }
strong { color: #b00020; }
</style><h1>$name</h1><p>$caption</p>
$table$notes</html>
""")


def write_sheet(sheet: Sheet, name: str, caption: str, paths: Mapping[str, str]) -> None:
    """``paths`` maps each format's suffix to its file."""
    parts = sheet.page.map(spelled), name, " ".join(caption.split()), sheet.notes
    texts = {
        # Digits past these are rounding error, which differs between machines.
        "csv": sheet.rows.to_csv(index=False, float_format="%.10g", lineterminator="\n"),
        "md": as_markdown(*parts),
        "tex": as_latex(*parts),
        "html": as_html(*parts),
    }
    for suffix, path in paths.items():
        Path(path).write_text(texts[suffix], encoding="utf-8", newline="\n")


def as_markdown(page: pd.DataFrame, name: str, caption: str, notes: Sequence[str] = ()) -> str:
    marked = _marker(
        lambda text: re.sub(r"[\\|*~`$]|<(?=\w)", r"\\\g<0>", text), "${}$".format, "**{}**"
    )
    lines = [f"| {' | '.join(map(marked, row))} |" for row in [page.columns, *page.to_numpy()]]
    lines.insert(1, "|" + "---|" * page.shape[1])
    return "\n\n".join([f"# {name}", marked(caption), "\n".join(lines), *map(marked, notes)]) + "\n"


def as_html(page: pd.DataFrame, name: str, caption: str, notes: Sequence[str] = ()) -> str:
    marked = _marker(escape, convert, "<strong>{}</strong>")
    table = page.style.hide().format(marked).format_index(marked, axis="columns").set_uuid("")
    paragraphs = "".join(f"<p>{marked(note)}</p>\n" for note in notes)
    html = table.to_html(exclude_styles=True)
    return _HTML.substitute(name=name, caption=marked(caption), table=html, notes=paragraphs)


def as_latex(page: pd.DataFrame, name: str, caption: str, notes: Sequence[str] = ()) -> str:
    marked = _marker(lambda text: text.translate(_LATEX), "${}$".format, r"\textbf{{{}}}")

    def cell(text: str) -> str:
        return r"\ragged " + marked(text)

    # Fixed widths line the header up in a single pass of LaTeX.
    least, wanted = np.array([_widths(heading, page[heading]) for heading in page]).T
    room = (_LINE_CHARACTERS - least.sum()) / max((wanted - least).sum(), 1)
    widths = least + np.clip(room, 0, 1) * (wanted - least)
    shares = np.floor(1000 * widths / widths.sum()) / 1000
    table = (
        page.style.hide()
        .format(cell)
        .format_index(cell, axis="columns")
        .to_latex(
            column_format="".join(rf"p{{\dimexpr {share}\linewidth-6pt}}" for share in shares),
            environment="longtable",
            hrules=True,
        )
    )
    paragraphs = "".join(rf"\noindent {marked(note)}\par\smallskip" + "\n" for note in notes)
    return _TEX.substitute(
        name=marked(name), caption=marked(caption), table=table, notes=paragraphs
    )


def _marker(
    text: Callable[[str], str], mathematics: Callable[[str], str], miss: str
) -> Callable[[str], str]:
    """Joins a format's ways to write plain text, a formula and a missed bound."""

    def marked(cell: str) -> str:
        pieces = enumerate(_MATHEMATICS.split(cell))
        whole = "".join(mathematics(piece) if odd % 2 else text(piece) for odd, piece in pieces)
        return miss.format(whole) if cell in _MISSES else whole

    return marked


def _widths(heading: str, cells: pd.Series) -> tuple[float, float]:
    """In characters: the least that a column needs, and what would spare its cells a wrap."""

    def stand_in(formula: re.Match[str]) -> str:
        """A formula cannot wrap, and prints much narrower than its source."""
        symbols = re.sub(r"\\[a-z]+(?={)|(?<=\\.)[a-z]+|[\\{}^_ ]", "", formula[1])
        return "x" * round(0.85 * len(symbols))

    texts = [_MATHEMATICS.sub(stand_in, text) for text in (heading, *cells)]
    word = 1.2 * max(len(word) for text in texts for word in [*text.split(), ""])
    longest = min(max(map(len, texts[1:]), default=0), _COLUMN_CHARACTERS)
    return 2 + word, 2 + max(word, longest)
