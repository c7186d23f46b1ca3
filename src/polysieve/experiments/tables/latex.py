"""A table in LaTeX. The file compiles alone, and can also be ``\\input`` into a document."""

from string import Template

from polysieve.experiments.tables.display import Display, is_miss

_GREEK = "α alpha β beta γ gamma δ delta ε varepsilon ζ zeta η eta λ lambda ρ rho τ tau χ chi"
_SIGNS = "Δ Delta Σ Sigma ℓ ell ± pm · cdot × times ≤ le ≥ ge ≈ approx √ surd ∞ infty"
_WORDS = f"{_GREEK} {_SIGNS}".split()
_ESCAPES = str.maketrans(
    {sign: rf"$\{name}$" for sign, name in zip(_WORDS[::2], _WORDS[1::2], strict=True)}
    | {sign: "\\" + sign for sign in "&%$#_{}"}
    | {sign: f"${sign}$" for sign in "<>|"}
    | {sign: rf"$_{digit}$" for digit, sign in enumerate("₀₁₂₃₄₅₆₇₈₉")}
    | {sign: rf"$^{digit}$" for digit, sign in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
    | {
        "−": "$-$",
        "^": r"\^{}",
        "~": r"\~{}",
        "\\": r"$\backslash$",
        "[": "{[}",
        "*": "{*}",
        '"': "''",
    }
)
# An upper estimate, in points, at the size of type used.
_CHARACTER_WIDTH = 4.3
_DOCUMENT = Template(r"""% Compiles alone. To \input it, load the packages booktabs and longtable.
\expandafter\ifx\csname @nodocument\endcsname\relax
  \def\polysieveend{}
\else
  \documentclass{article}
  \usepackage[paperwidth=${width}pt, paperheight=842pt, margin=30pt]{geometry}
  \usepackage{booktabs, longtable}
  \pagestyle{empty}
  \def\polysieveend{\end{document}}
  \begin{document}
\fi
\begingroup\scriptsize\setlength{\tabcolsep}{3pt}\setlength{\LTcapwidth}{\linewidth}
\begin{longtable}{$alignment}
\caption*{$caption}\\
\toprule
$header \\
\midrule
\endfirsthead
\toprule
$header \\
\midrule
\endhead
$body
\bottomrule
\end{longtable}
$notes
\endgroup
\polysieveend
""")


def as_latex(shown: Display, caption: str) -> str:
    # Headers break into one word a line, so only their longest word counts.
    columns = zip(shown.header, *shown.rows, strict=True)
    lengths = [max(map(len, [*name.split(), *cells])) for name, *cells in columns]
    # Fixed widths line the header up in a single pass of LaTeX.
    widths = [round(_CHARACTER_WIDTH * (length + 2)) for length in lengths]
    return _DOCUMENT.substitute(
        width=max(595, 60 + sum(6 + width for width in widths)),
        alignment="".join(f"p{{{width}pt}}" for width in widths),
        caption=_escape(caption),
        header=" & ".join(map(_stacked, shown.header)),
        body="\n".join(" & ".join(map(_cell, row)) + r" \\" for row in shown.rows),
        notes="\n".join(rf"\noindent {_escape(note)}\par" for note in shown.notes),
    )


def _escape(text: str) -> str:
    return text.translate(_ESCAPES)


def _stacked(name: str) -> str:
    return r"\shortstack[l]{" + r"\\".join(map(_escape, name.split())) + "}"


def _cell(text: str) -> str:
    return rf"\textbf{{{text}}}" if is_miss(text) else _escape(text)
