"""A far term of a recurrence, from its one largest rate and a bound on all the others."""

from typing import NamedTuple

from flint import acb, arb, fmpz, fmpz_poly

from exactdice.arith.precision import precision
from exactdice.arith.roots import Coefficients, complex_roots, real_root, real_roots


class Leading(NamedTuple):
    """Term n of top/bottom is the sum of -top(m) / (m * bottom'(m)) * m**-n over the roots m.

    That holds if the roots are simple and n is at least deg top.
    """

    top: Coefficients
    bottom: Coefficients
    place: int  # of the smallest root, among the real ones
    others: arb  # the sum of the sizes of the other constants
    gap: arb  # the size of the next root

    def constant(self, root: arb | acb) -> arb | acb:
        """Return the constant of one root."""
        return -fmpz_poly(list(self.top))(root) / (
            root * fmpz_poly(list(self.bottom)).derivative()(root)
        )

    def ball(self, n: int, bits: int) -> arb:
        """Return a ball around term n."""
        with precision(bits + 2 * n.bit_length() + 4 * len(self.bottom)):
            root = real_root(
                self.bottom, self.place, bits + 2 * n.bit_length() + 4 * len(self.bottom)
            )
            rest = arb(0, (self.others / self.gap ** fmpz(n)).abs_upper())
            return self.constant(root).real / root ** fmpz(n) + rest


def leading(top: Coefficients, bottom: Coefficients) -> Leading | None:
    """Return the leading part, if all roots are simple and one is plainly the smallest."""
    with precision(128 + 4 * len(bottom)):
        found = complex_roots(fmpz_poly(list(bottom)))
        if len(found) < max(2, len(bottom) - 1):
            return None
        first, *rest = sorted((root for root, _ in found), key=lambda root: abs(root).mid())
        places = [k for k, x in enumerate(real_roots(bottom)) if x.overlaps(first.real)]
        gap = min(root.abs_lower() for root in rest)
        if not (abs(first) < gap and len(places) == 1):
            return None
        part = Leading(top, bottom, places[0], arb(0), gap)
        return part._replace(others=sum((abs(part.constant(root)) for root in rest), arb(0)))
