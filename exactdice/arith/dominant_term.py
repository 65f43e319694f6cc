"""A far term of a recurrence, from its one largest rate and a bound on all the others.

Let P(z) / Q(z) have only simple poles. By partial fractions, its term n is the sum of

    c(m) * m**-n,    with    c(m) = -P(m) / (m * Q'(m)),

over the roots m of Q, from n = deg P on. The smallest root gives the leading term. The others add
at most the sum of their |c(m)|, over the n-th power of the least size among them.
"""

from typing import NamedTuple

from flint import acb, arb, fmpz, fmpz_poly

from exactdice.arith.precision import precision
from exactdice.arith.roots import Coefficients, complex_roots, real_root, real_roots


class DominantTerm(NamedTuple):
    """The smallest root of Q, and the bound on what the other roots add."""

    numerator: Coefficients
    denominator: Coefficients
    place: int  # of the smallest root, among the real ones
    other_constants: arb  # the sum of their sizes
    next_size: arb  # a lower bound on the size of every other root

    def constant(self, root: arb | acb) -> arb | acb:
        """Return c(root)."""
        slope = fmpz_poly(list(self.denominator)).derivative()(root)
        return -fmpz_poly(list(self.numerator))(root) / (root * slope)

    def ball(self, n: int, bits: int) -> arb:
        """Return a ball around term n."""
        bits += 2 * n.bit_length() + 4 * len(self.denominator)
        with precision(bits):
            root = real_root(self.denominator, self.place, bits)
            rest = self.other_constants / self.next_size ** fmpz(n)
            return self.constant(root).real / root ** fmpz(n) + arb(0, rest.abs_upper())


def dominant_term_of(numerator: Coefficients, denominator: Coefficients) -> DominantTerm | None:
    """Return the dominant term, if all roots are simple and one is plainly the smallest."""
    degree = len(denominator) - 1
    with precision(128 + 4 * len(denominator)):
        roots = [root for root, _ in complex_roots(fmpz_poly(list(denominator)))]
        if len(roots) < max(2, degree):
            return None
        smallest, *others = sorted(roots, key=lambda root: abs(root).mid())
        next_size = min(root.abs_lower() for root in others)
        if not abs(smallest) < next_size:
            return None
        indices = [k for k, x in enumerate(real_roots(denominator)) if x.overlaps(smallest.real)]
        if len(indices) != 1:
            return None
        term = DominantTerm(numerator, denominator, indices[0], arb(0), next_size)
        other_constants = sum((abs(term.constant(root)) for root in others), arb(0))
        return term._replace(other_constants=other_constants)
