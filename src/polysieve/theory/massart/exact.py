"""The construction's mass, Hermite moments, χ² and OPT, far beyond double precision.

A differs from the Gaussian by about 1e-34 in its low moments. Sums over teeth give every
quantity, and the Fourier series of the comb gives A's a second time.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import product
from math import ceil, log, sqrt

from mpmath import MPContext, mpf

from polysieve.theory.massart.construction import Construction


class ExactConstruction:
    """Quantities of the normalised A and B, computed with `digits` decimal digits."""

    def __init__(self, construction: Construction, digits: int = 80) -> None:
        self._mp = mp = MPContext()
        mp.dps = digits
        self._construction = construction
        # Through text, so that 0.001 means a thousandth and not the nearest double.
        self._spacing, self._half_width, self._shift, self._eta = (
            mp.mpf(str(getattr(construction, name)))
            for name in ("spacing", "half_width", "shift", "eta")
        )
        self._height = self._spacing / (2 * self._half_width)
        # |h_k(x)| G(x) <= exp(−x²/4) for every k, which sets how many teeth count.
        self._reach = 2 * sqrt(digits * log(10))
        last = ceil(self._reach / construction.spacing) + construction.inner
        self._inner = range(-construction.inner, construction.inner + 1)
        self._outer = [n for n in range(-last, last + 1) if n not in self._inner]

    @cached_property
    def mass(self) -> mpf:
        """The mass Z of A, and of B, before normalising."""
        return self._height * self._gaussian_mass([*self._inner, *self._outer])

    @cached_property
    def outer_mass(self) -> mpf:
        """The mass T of the teeth where A and B agree."""
        return self._density_ratio * self._gaussian_mass(self._outer)

    @property
    def opt(self) -> mpf:
        """The error of the planted classifier, which is the Bayes classifier."""
        return self._eta * self.outer_mass

    @property
    def chi_square_A(self) -> mpf:
        return self._density_ratio - 1

    @property
    def chi_square_B(self) -> mpf:
        """On a moved tooth, G(x + s)²/G(x) = exp(s²) G(x + 2s). Moved teeth must not overlap."""
        moved = self._mp.exp(self._shift**2) * self._gaussian_mass(self._inner, self._shift)
        return self._density_ratio**2 * moved + self._density_ratio * self.outer_mass - 1

    @property
    def least_total_variation(self) -> mpf:
        """The Gaussian's mass off the teeth, a lower bound on its distance from the marginal."""
        return 1 - self.mass / self._height - self._gaussian_mass(self._inner, -self._shift)

    def hermite_moments(self, degree: int) -> tuple[list[mpf], list[mpf]]:
        """E h_k under A and under B, for the orthonormal h_k with k from 0 to `degree`."""
        mp = self._mp
        inner, outer = (self._integrals(teeth, degree) for teeth in (self._inner, self._outer))
        taylor = [(-self._shift) ** j / mp.factorial(j) for j in range(degree + 1)]
        scaled = [integral / mp.factorial(k) for k, integral in enumerate(inner)]
        of_A, of_B = [], []
        for k in range(degree + 1):
            # He_k(x − s) = Σ_j C(k, j) (−s)^j He_{k−j}(x)
            moved = mp.factorial(k) * mp.fdot(taylor[: k + 1], scaled[k::-1])
            scale = self._density_ratio / mp.sqrt(mp.factorial(k))
            of_A.append(scale * (inner[k] + outer[k]))
            of_B.append(scale * (moved + outer[k]))
        return of_A, of_B

    def fourier_moment(self, degree: int) -> mpf:
        """The integral of h_degree against A before normalising, by the comb's Fourier series."""
        mp = self._mp
        if degree % 2:
            return mp.zero
        base = 2 * mp.pi / self._spacing
        frequencies = (base * j for j in range(1, ceil((sqrt(degree) + self._reach) / base) + 1))
        series = mp.fsum(
            mp.sinc(w * self._half_width) * w**degree * mp.exp(-(w**2) / 2) for w in frequencies
        )
        return (degree == 0) + 2 * (-1) ** (degree // 2) * series / mp.sqrt(mp.factorial(degree))

    def printed_mass_excess(self, half_width: float) -> mpf:
        """Mass of B less mass of A, for B as printed and teeth of any width below δ/8.

        The printed B is A(x + 4ε) on the window |x| <= dδ + 5ε, and A(x) outside it.
        """
        mp, epsilon = self._mp, self._mp.mpf(half_width)
        window = self._construction.inner * self._spacing + 5 * epsilon

        def mass_between(low: mpf, high: mpf) -> mpf:
            centers = (n * self._spacing for n in [*self._inner, *self._outer])
            pieces = ((max(low, x - epsilon), min(high, x + epsilon)) for x in centers)
            return mp.fsum(mp.ncdf(end) - mp.ncdf(start) for start, end in pieces if start < end)

        copied = mass_between(4 * epsilon - window, 4 * epsilon + window)
        return self._spacing / (2 * epsilon) * (copied - mass_between(-window, window))

    @property
    def _density_ratio(self) -> mpf:
        return self._height / self.mass

    def _gaussian_mass(self, teeth: Iterable[int], offset: mpf = 0) -> mpf:
        distances = (abs(n * self._spacing + offset) for n in teeth)
        cdf, width = self._mp.ncdf, self._half_width
        return self._mp.fsum(cdf(width - x) - cdf(-width - x) for x in distances)

    def _integrals(self, teeth: Sequence[int], degree: int) -> list[mpf]:
        """∫ He_k G over the teeth, for each k. Its antiderivative is −He_{k−1} G."""
        totals = [self._gaussian_mass(teeth)] + [self._mp.zero] * degree
        for n, side in product(teeth, (-1, 1)):
            x = n * self._spacing + side * self._half_width
            previous, current = 0, -side * self._mp.npdf(x)
            for k in range(degree):
                totals[k + 1] += current
                previous, current = current, x * current - k * previous
        return totals
