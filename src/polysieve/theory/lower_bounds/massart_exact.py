"""The Massart construction's computed quantities and parameter schedule."""

from collections.abc import Iterator, Sequence
from math import log, pi
from typing import Any

from polysieve.theory.lower_bounds.rows import Row, Section, at_least, at_most
from polysieve.theory.massart.construction import Construction
from polysieve.theory.massart.exact import ExactConstruction
from polysieve.theory.massart.schedule import schedule

_NAME = "Massart"
_DIGITS = 80
_ROUNDING = 10.0 ** (10 - _DIGITS)
# Teeth this wide meet the paper's ε < δ/8 and break our ε < δ/10.
_SPACING_PER_HALF_WIDTH = 8.1


def massart_section(construction: Construction, *details: str) -> Section:
    setting = (
        f"delta={construction.spacing:g}, eps={construction.half_width:g}, "
        f"d={construction.inner}, eta={construction.eta:g}"
    )
    return Section(_NAME, ", ".join([setting, *details]))


def exact_rows(
    seed: int, seeds: int, degrees: Sequence[int] = (1, 2, 3, 4, 8, 50, 100), **shape: Any
) -> Iterator[Row]:
    """Nothing here is sampled. `shape` holds arguments of `Construction`."""
    construction = Construction(**shape)
    section, exact = massart_section(construction), ExactConstruction(construction, _DIGITS)
    # A's moments depart furthest from the Gaussian's near this degree.
    peak = 2 * round((2 * pi / construction.spacing) ** 2 / 2)
    of_A, of_B = exact.hermite_moments(max(*degrees, peak))

    yield section.context("mass before normalising, less 1", float(exact.mass - 1))
    excess = exact.printed_mass_excess(construction.half_width)
    yield section.claim("|mass of printed B - mass of A|", float(abs(excess)), at_most(_ROUNDING))
    excess = exact.printed_mass_excess(construction.spacing / _SPACING_PER_HALF_WIDTH)
    quantity = f"the same, eps = delta/{_SPACING_PER_HALF_WIDTH}"
    yield section.control(quantity, float(excess), at_least(_ROUNDING))
    yield section.context("outer mass", float(exact.outer_mass))
    yield section.context("OPT", float(exact.opt))
    yield section.context("chi^2(A, G)", float(exact.chi_square_A))
    yield section.context("chi^2(B, G)", float(exact.chi_square_B))
    yield section.context("total variation from G, at least", float(exact.least_total_variation))
    for degree in [*degrees, peak]:
        if degree % 2 == 0:
            yield section.context(f"E_A h_{degree}", float(of_A[degree]))
        yield section.context(f"E_B h_{degree}", float(of_B[degree]))
    difference = max(abs(exact.fourier_moment(k) / exact.mass - a) for k, a in enumerate(of_A))
    quantity = "largest difference in E_A h_k, Fourier series against sum over teeth"
    yield section.claim(quantity, float(difference), at_most(_ROUNDING))


def schedule_rows(
    seed: int,
    seeds: int,
    log_dimensions: Sequence[float] = (1e4, 1e7),
    zeta: float = 0.01,
    C_tau: float = 512,
) -> Iterator[Row]:
    """Section 4's parameters for each log M. They are far too extreme to sample from."""
    for log_M in log_dimensions:
        section = Section("Massart schedule", f"log M={log_M:g}, zeta={zeta:g}, C_tau={C_tau:g}")
        chosen = schedule(log_M, zeta, C_tau)
        yield section.context("log(1/tau)", chosen.log_inverse_tau)
        for name in ("m", "d", "k"):
            yield section.context(name, getattr(chosen, name))
        yield section.context("log10(eps)", chosen.log_epsilon / log(10))
        yield section.claim("delta", chosen.delta, at_most(1))
        yield section.claim("8 d log(m) / log(M)", chosen.embedding_share, at_most(1))
        unfit = schedule(log_M, zeta, C_tau=1).embedding_share
        yield section.control("the same, C_tau=1", unfit, at_least(1))
